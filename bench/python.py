"""How many times faster than real time Python steps 20 robots, with every sensor and speed."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

import robobridge

ROBOTS = 20
STEP = 0.1
SECONDS = 300
ROUNDS = 5
TARGET = 100


def avoid(sensors):
    near = sensors["proximitySensorValues"]
    turn = (near[0] + 2 * near[1] + 3 * near[2] - 2 * near[3] - near[4]) / 1000
    return 10 + turn, 10 - turn


def speed_of(arena, seed):
    began = time.perf_counter()
    robots = arena.reset(seed)["robots"]
    for _ in range(round(SECONDS / STEP)):
        robots = arena.step(STEP, {name: avoid(sensors) for name, sensors in robots.items()})["robots"]
    return SECONDS / (time.perf_counter() - began)


with tempfile.TemporaryDirectory() as folder:
    world = Path(folder) / "world.json"
    swarm = {"type": "scatter", "count": ROBOTS, "element": {"type": "thymio2", "name": "Thymio"}}
    world.write_text(json.dumps([{"type": "world", "width": 200, "height": 160, "color": "white"}, swarm]))
    with robobridge.start(world) as daemon, daemon.connect() as arena:
        speed = statistics.median(speed_of(arena, seed) for seed in range(ROUNDS))
verdict = "met" if speed >= TARGET else "MISSED"
print(f"{ROBOTS} robots at steps of {STEP} s: {speed:.0f} times real time ({TARGET}: {verdict})")
