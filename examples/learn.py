"""Learns to avoid walls in lockstep, plots its progress, and then drives a physical robot with the result.

pip install ./python matplotlib
python3 examples/learn.py                        # on an emulated robot
python3 examples/learn.py --device /dev/ttyACM0  # on a real one
"""

import argparse
import math
import random
import statistics

import robobridge
from matplotlib.figure import Figure

WORLD = "room.json"
STEP = 0.1
TOP_SPEED = 12  # cm/s
FRONT_SENSORS = 5
HIGHEST_READING = 4500
# The cross-entropy method: try many controllers, and draw the next ones round the best few.
GENERATIONS = 12
POPULATION = 20
KEPT = 5
TRIALS = 2
TRIAL_SECONDS = 15


def closeness(sensors):
    return [value / HIGHEST_READING for value in sensors["proximitySensorValues"][:FRONT_SENSORS]]


def wheel_speeds(weights, sensors):
    """Each wheel is a weighted sum of the front sensors. The first weight is a constant for both."""
    constant, left, right = weights[0], weights[1 : 1 + FRONT_SENSORS], weights[1 + FRONT_SENSORS :]
    near = closeness(sensors)
    sums = [
        constant + 3 * sum(w * value for w, value in zip(wheel, near, strict=True)) for wheel in (left, right)
    ]
    return [TOP_SPEED * math.tanh(total) for total in sums]


def play(arena, weights, seed, seconds):
    """Gives the reward, which is for driving ahead with nothing near, and the centimetres driven."""
    [name] = arena.robots
    sensors = arena.reset(seed)["robots"][name]
    reward = distance = 0
    for _ in range(round(seconds / STEP)):
        left, right = wheel_speeds(weights, sensors)
        before, sensors = sensors, arena.step(STEP, {name: (left, right)})["robots"][name]
        moved = math.dist(before["pos"], sensors["pos"])
        distance += moved
        reward += math.copysign(moved, left + right) * (1 - max(closeness(sensors)))
    return reward, distance


def learn(arena):
    means, spreads = [0.0] * (1 + 2 * FRONT_SENSORS), [1.0] * (1 + 2 * FRONT_SENSORS)
    progress = []
    for generation in range(GENERATIONS):
        seeds = range(generation * TRIALS, (generation + 1) * TRIALS)
        population = [list(map(random.gauss, means, spreads)) for _ in range(POPULATION)]
        scored = sorted(
            (statistics.mean(play(arena, weights, seed, TRIAL_SECONDS)[0] for seed in seeds), weights)
            for weights in population
        )
        columns = list(zip(*(weights for _, weights in scored[-KEPT:]), strict=True))
        means = [statistics.mean(column) for column in columns]
        spreads = [statistics.stdev(column) + 0.05 for column in columns]
        progress.append((statistics.mean(reward for reward, _ in scored), scored[-1][0]))
        print(
            f"Generation {generation + 1:2}: mean reward {progress[-1][0]:6.1f}, best {progress[-1][1]:6.1f}"
        )
    return means, progress


def plot(progress, path):
    figure = Figure()
    axes = figure.add_subplot(xlabel="Generation", ylabel="Reward", title="Learning to avoid walls")
    axes.plot(range(1, len(progress) + 1), progress, label=["Mean", "Best"])
    axes.legend()
    figure.savefig(path)
    print(f"Wrote {path}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="emulated", help="the robot that runs the result")
    parser.add_argument("--seconds", type=float, default=20, help="for how long it drives")
    arguments = parser.parse_args()
    random.seed(1)

    with robobridge.start(WORLD, model="realistic") as daemon, daemon.connect() as arena:
        weights, progress = learn(arena)
    plot(progress, "learning.png")

    with robobridge.start(WORLD, devices=[arguments.device]) as daemon, daemon.connect() as arena:
        print(f"Watch it at {daemon.url}")
        reward, distance = play(arena, weights, 1, arguments.seconds)
    print(f"The robot on {arguments.device} drove {distance:.0f} cm, for a reward of {reward:.0f}.")


if __name__ == "__main__":
    main()
