"""Plots the robots' paths and speeds in a recording, a row of charts for each marked trial.

    robobridge export run.mcap --csv | python3 examples/plot.py run.png

Needs Matplotlib 3.6 or newer: `sudo apt install python3-matplotlib`, or `pip install matplotlib`.
The picture's extension gives its format: .png, .svg or .pdf.
"""

import csv
import sys
from collections import defaultdict

COLUMNS = ("time_s", "x_cm", "y_cm", "speed_left_cm_s", "speed_right_cm_s")
MOST_TRIALS = 12
MOST_NAMES_IN_LEGEND = 10


def read_trials(lines):
    """For each mark and robot, its samples as (time, x, y, left speed, right speed); and who is physical."""
    table = csv.DictReader(lines)
    if not set(COLUMNS) <= set(table.fieldnames or ()):
        sys.exit("The input is not a table from `robobridge export FILE.mcap --csv`. Pipe one in.")
    trials = defaultdict(lambda: defaultdict(list))
    physical = set()
    for row in table:
        trials[row["mark"]][row["robot"]].append([float(row[column]) for column in COLUMNS])
        if row["physical"] == "true":
            physical.add(row["robot"])
    return list(trials.items()), physical


def plot_trial(paths, speeds, mark, robots, physical, colors):
    lines = []
    for robot, samples in robots.items():
        color = colors.setdefault(robot, f"C{len(colors)}")
        time, x, y, left, right = zip(*samples, strict=True)
        lines += paths.plot(x, y, color=color, marker="o", markevery=[0])
        speeds.plot(time, [(a + b) / 2 for a, b in zip(left, right, strict=True)], color=color)
    paths.set(title=mark, xlabel="x (cm)", ylabel="y (cm)")
    paths.set_aspect("equal", adjustable="datalim")
    speeds.set(xlabel="time (s)", ylabel="forward speed (cm/s)")
    if len(robots) <= MOST_NAMES_IN_LEGEND:
        names = [f"{robot} (physical)" if robot in physical else robot for robot in robots]
        speeds.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))


def main(picture):
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError:
        sys.exit("This needs Matplotlib: `sudo apt install python3-matplotlib`, or `pip install matplotlib`.")
    # Names and marks stay text, even with a $ in them.
    matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none"})

    sys.stdin.reconfigure(encoding="utf-8-sig", newline="")
    trials, physical = read_trials(sys.stdin)
    if not trials:
        sys.exit("The recording has no robots, so there is nothing to plot.")
    if len(trials) > MOST_TRIALS:
        print(f"Plotting the first {MOST_TRIALS} of {len(trials)} trials.", file=sys.stderr)
        del trials[MOST_TRIALS:]

    figure = Figure(figsize=(12, 4 * len(trials)), layout="constrained")
    colors = {}
    for (paths, speeds), (mark, robots) in zip(
        figure.subplots(len(trials), 2, squeeze=False), trials, strict=True
    ):
        plot_trial(paths, speeds, mark, robots, physical, colors)
    try:
        figure.savefig(picture)
    except (OSError, ValueError) as error:
        sys.exit(f"{picture}: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-") or sys.stdin.isatty():
        sys.exit(__doc__)
    main(sys.argv[1])
