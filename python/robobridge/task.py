"""What the single-robot and the multi-robot environment share."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from .daemon import start
from .errors import BadValueError
from .replies import Observation, Sensors

Array = NDArray[np.float32]
Reward = Callable[[Sensors, Sensors], float]
"""Takes a robot's sensors before and after a step."""

# About the highest that each kind of sensor reads, in the firmware's units.
_HIGHEST_PROXIMITY = 4500
_HIGHEST_GROUND = 1023


def _closeness(sensors: Sensors) -> list[float]:
    values = sensors.get("proximitySensorValues", []) + sensors.get("virtualBumpers", [])
    return [min(value / _HIGHEST_PROXIMITY, 1) for value in values]


def _with_floats(value: Any) -> Any:
    """JSON writes 0.0 as 0, and a vector environment takes an array's type from its first entry."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return float(value) if type(value) is int else value


def avoid_walls(before: Sensors, after: Sensors) -> float:
    """The centimetres gained straight ahead, which count for less in a turn and for nothing at a wall."""
    heading = math.radians(before["angle"])
    dx, dy = (end - begin for begin, end in zip(before["pos"], after["pos"], strict=True))
    left, right = after["speed"]
    straightness = 1 - abs(left - right) / (abs(left) + abs(right) or 1)
    return (dx * math.cos(heading) + dy * math.sin(heading)) * straightness * (1 - max(_closeness(after)))


class Task:
    """A daemon of its own, whose robots sense from 0 to 1 and drive each wheel from -1 to 1."""

    def __init__(
        self,
        world: str | os.PathLike[str],
        robots: Sequence[str] | None,
        *,
        is_single: bool = False,
        reward: Reward = avoid_walls,
        step_seconds: float = 0.1,
        episode_seconds: float = 30,
        devices: Sequence[str] = (),
        model: str = "enki",
        noise: bool = True,
        contacts: str | None = None,
        lockstep: bool | None = None,
        options: Sequence[str] = (),
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise TypeError(f"There is no render_mode {render_mode!r}. To watch, open the environment's url.")
        self.daemon = start(
            world,
            devices=devices,
            model=model,
            noise=noise,
            contacts=contacts,
            lockstep=lockstep,
            options=options,
        )
        try:
            if robots is None:
                with self.daemon.connect([]) as probe:
                    robots = probe.world_robots
                if is_single:
                    robots = (self.daemon.real_robots or robots)[:1]
            if not robots:
                raise ValueError(f"There is no robot to drive in {os.fspath(world)}. Add one to it.")
            self._connection = self.daemon.connect(robots)
            self._latest = self._connection.step(0)
        except BaseException:
            self.daemon.close()
            raise
        self.robots = self._connection.robots
        self.observation_spaces = {name: Box(0, 1, self.observe(name).shape) for name in self.robots}
        self.action_spaces = {name: Box(-1, 1, (2,)) for name in self.robots}
        self._reward = reward
        self._step_seconds = step_seconds
        self._steps_in_episode = math.ceil(round(episode_seconds / step_seconds, 6))
        self._steps = 0

    @property
    def is_over(self) -> bool:
        return self._steps >= self._steps_in_episode

    def sensors(self, robot: str) -> Sensors:
        return self._latest["robots"][robot]

    def info(self, robot: str) -> dict[str, Any]:
        return dict(_with_floats(self.sensors(robot)))

    def observe(self, robot: str) -> Array:
        """Its proximity sensors or bumpers, and then its ground sensors."""
        sensors = self.sensors(robot)
        ground = [value / _HIGHEST_GROUND for value in sensors.get("groundSensorValues", [])]
        return np.array(_closeness(sensors) + ground, dtype=np.float32).clip(0, 1)

    def reset(self, random: np.random.Generator) -> None:
        self._latest = self._connection.reset(int(random.integers(2**32)))
        self._steps = 0

    def step(self, actions: Mapping[str, Array]) -> dict[str, float]:
        """Gives each robot's reward. At the end of an episode the wheels stop."""
        speeds = {name: self._speeds_for(name, action) for name, action in actions.items()}
        before: Observation = self._latest
        self._latest = self._connection.step(self._step_seconds, speeds)
        self._steps += 1
        if self.is_over:
            self._connection.stop()
        return {name: float(self._reward(before["robots"][name], self.sensors(name))) for name in self.robots}

    def close(self) -> None:
        self._connection.close()
        self.daemon.close()

    def _speeds_for(self, robot: str, action: Array) -> Array:
        """The daemon would refuse a bad action too, but by ending the connection."""
        if robot not in self.robots:
            fault = f"There is an action for {robot!r}, but the robots are {self.robots}."
        elif np.shape(action) != (2,) or np.isnan(action).any():
            fault = f"The action for {robot!r} is {action!r}, but it must be two numbers from -1 to 1."
        else:
            return np.clip(action, -1, 1) * self._connection.top_speeds[robot]
        self._connection.stop()
        raise BadValueError(fault)
