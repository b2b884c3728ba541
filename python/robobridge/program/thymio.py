"""tdmclient's dialect of Python, in which a Thymio's variables are globals and its events call functions."""

import math
import random

from . import host, robot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

# The cm/s of a motor target of 1.
_SPEED_PER_UNIT = 16.6 / 500
_RADIANS_PER_UNIT = math.pi / 32768
_BUTTONS = ("button_backward", "button_left", "button_center", "button_forward", "button_right")
# What the reading "thymio" begins with. Then come the counts of taps and of rc5 commands, and acc.
_SENSORS = _BUTTONS + (
    "motor_left_speed",
    "motor_right_speed",
    "temperature",
    "mic_intensity",
    "rc5_address",
    "rc5_command",
)
_LED_VARIABLES = {"leds_top": 3, "leds_bottom_left": 3, "leds_bottom_right": 3, "leds_circle": 8}
_NATIVES = (
    "leds.top leds.bottom.left leds.bottom.right leds.circle leds.buttons leds.prox.h leds.prox.v leds.rc "
    "leds.sound leds.temperature sound.system sound.freq sound.play sound.record sound.replay"
)
# In milliseconds.
_PERIODS = {"buttons": 50, "prox": 100, "acc": 62.5, "temperature": 1000, "motor": 10}
# Of those that are due, the first runs first.
_EVENTS = (
    _BUTTONS
    + ("buttons", "prox", "prox_comm", "tap", "acc", "mic", "sound_finished", "temperature", "rc5", "motor")
    + ("timer0", "timer1")
)
_LONGEST_SLEEP = 5


def _divide(a: int, b: int) -> int:
    return int(a / b)


def _sin(angle: int) -> int:
    return round(32767 * math.sin(angle * _RADIANS_PER_UNIT))


def _rot2(result: list[int], vector: list[int], angle: int) -> None:
    (x, y), cos, sin = vector, _sin(angle + 16384), _sin(angle)
    result[:] = [(cos * x - sin * y) >> 15, (cos * y + sin * x) >> 15]


def _fill(result: list[int], value: int) -> None:
    result[:] = [value] * len(result)


def _for_each(function: "Callable[..., int]") -> "Callable[..., None]":
    def native(result: list[int], *lists: list[int]) -> None:
        result[:] = [function(*[items[index] for items in lists]) for index in range(len(result))]

    return native


_MATH: "dict[str, Callable[..., int]]" = {
    "copy": lambda a: a,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": _divide,
    "min": min,
    "max": max,
    "clamp": lambda a, low, high: high if a > high else max(a, low),
    "rand": lambda: random.getrandbits(16) - 32768,
    "muldiv": lambda a, b, c: _divide(a * b, c),
    "atan2": lambda y, x: (round(math.atan2(y, x) / _RADIANS_PER_UNIT) + 32768) % 65536 - 32768,
    "sin": _sin,
    "cos": lambda angle: _sin(angle + 16384),
    "sqrt": lambda a: int(math.sqrt(a)),
}
_FUNCTIONS: "dict[str, Callable[..., object]]" = {
    "nf_math_fill": _fill,
    "nf_math_addscalar": lambda result, items, b: _for_each(lambda a: a + b)(result, items),
    "nf_math_sort": lambda items: items.sort(),
    "nf_math_rot2": _rot2,
    "emit": print,
}
for _name, _function in _MATH.items():
    _FUNCTIONS["math_" + _name] = _function
    _FUNCTIONS["nf_math_" + _name] = _for_each(_function)

_clock_began = 0


def _reset_clock() -> None:
    global _clock_began
    _clock_began = host.steps()


CLOCK = {
    "reset": _reset_clock,
    "seconds": lambda: (host.steps() - _clock_began) // 100,
    "ticks_50Hz": lambda: (host.steps() - _clock_began) // 2,
}


class Thymio:
    """Puts the variables and functions among a program's `names`."""

    def __init__(self, names: "dict[str, Any]") -> None:
        self.names = names
        self.handlers: dict[str, Callable[[], object]] = {}
        self.pending: set[str] = set()
        # In milliseconds. Only events with a handler are here.
        self.due: dict[str, float] = {}
        self.periods = dict(_PERIODS)
        self.timer_periods = [0, 0]
        self.targets = (0, 0)
        self.leds = {name: [0] * size for name, size in _LED_VARIABLES.items()}
        self.sensors: list[int] = []
        self.read_at = self.infrared_read_at = -1
        self.communicates = False

        names.update(_FUNCTIONS)
        for native in _NATIVES.split():
            names["nf_" + native.replace(".", "_")] = self.native(native)
        for name, values in self.leds.items():
            names[name] = values[:]
        names.update(motor_left_target=0, motor_right_target=0, timer_period=[0, 0], mic_threshold=0)
        names.update(prox_comm_rx=0, prox_comm_tx=0, prox_ground_ambiant=[0, 0])
        names.update(onevent=self.onevent, nf_prox_comm_enable=self.enable_messages, _refresh=self.refresh)
        self.read_sensors()

    def onevent(self, handler: "Callable[[], object]") -> object:
        name = handler.__name__
        if name not in _EVENTS:
            raise ValueError("a Thymio has no event " + name)
        self.handlers[name] = handler
        if name in _PERIODS:
            self.due[name] = 10 * host.steps() + _PERIODS[name]
        # A variable may have the event's name, and must keep its value.
        return self.names.get(name, handler)

    def native(self, name: str) -> "Callable[..., None]":
        def call(*values: int) -> None:
            host.command(name, *values)
            if name == "sound.freq":
                self.due["sound_finished"] = 10 * host.steps() + (values[1] * 1000 / 60 or math.inf)
            elif name.startswith("sound") and name != "sound.record" and values[0] >= 0:
                self.due["sound_finished"] = 10 * host.steps()

        return call

    def enable_messages(self, on: int) -> None:
        host.read("messages")
        self.communicates = bool(on)

    def read_sensors(self) -> None:
        names, before = self.names, self.sensors
        self.read_at = host.steps()
        if self.read_at // 10 != self.infrared_read_at // 10:
            self.infrared_read_at = self.read_at
            self.read_infrared()
        now = self.sensors = host.read_whole("thymio")
        if now == before:
            return
        names.update(zip(_SENSORS, now))
        names["acc"] = now[13:]
        if not before:
            return
        for index, event in enumerate(_BUTTONS):
            if now[index] != before[index]:
                self.pending.add(event)
        for index, event in ((11, "tap"), (12, "rc5")):
            if now[index] != before[index]:
                self.pending.add(event)
        if before[8] <= names["mic_threshold"] < now[8] and names["mic_threshold"]:
            self.pending.add("mic")

    def read_infrared(self) -> None:
        names = self.names
        names["prox_horizontal"] = host.read_whole("proximity")
        names["prox_ground_delta"] = names["prox_ground_reflected"] = host.read_whole("ground")
        if not self.communicates:
            return
        if names["prox_comm_tx"] >= 0:
            robot.send(names["prox_comm_tx"])
        for message in robot.messages()[:1]:
            names["prox_comm_rx"] = round(message["value"])
            self.pending.add("prox_comm")

    def apply(self) -> None:
        """Does what the program has written to the variables."""
        names = self.names
        targets = (names["motor_left_target"], names["motor_right_target"])
        if targets != self.targets:
            self.targets = targets
            robot.drive(targets[0] * _SPEED_PER_UNIT, targets[1] * _SPEED_PER_UNIT)
        for name, shown in self.leds.items():
            if names[name] != shown:
                shown[:] = list(names[name])
                host.command(name.replace("_", "."), *shown)
        if names["timer_period"] != self.timer_periods:
            for index, period in enumerate(names["timer_period"]):
                if period != self.timer_periods[index]:
                    timer = f"timer{index}"
                    self.timer_periods[index] = self.periods[timer] = period
                    self.due[timer] = 10 * host.steps() + period if period > 0 else math.inf

    def refresh(self) -> None:
        """Comes before each turn of a `while` loop."""
        if host.steps() != self.read_at:
            self.apply()
            self.read_sensors()

    def pass_time(self, steps: int) -> None:
        self.apply()
        host.wait(steps)
        self.read_sensors()

    def handle_events(self) -> None:
        due, pending = self.due, self.pending
        while True:
            steps = host.steps()
            # Waking on a fixed beat keeps the infrared readings on theirs.
            wakes_at = min(
                steps - steps % _LONGEST_SLEEP + _LONGEST_SLEEP, min(due.values(), default=math.inf) / 10
            )
            host.wait(max(1, math.ceil(wakes_at) - steps))
            self.read_sensors()
            now = 10 * self.read_at
            for event, time in due.items():
                if time <= now:
                    pending.add(event)
                    period = self.periods.get(event)
                    due[event] = max(time + period, now) if period else math.inf
            for event in sorted(pending, key=_EVENTS.index):
                pending.discard(event)
                if event in self.handlers:
                    self.handlers[event]()
            self.apply()

    def run(self, code: "CodeType") -> None:
        """Runs a program, and then its handlers for ever if it has any."""
        robot._pass_time = self.pass_time
        try:
            exec(code, self.names)
            self.apply()
            if self.handlers:
                self.handle_events()
        except SystemExit:
            self.apply()
            raise
