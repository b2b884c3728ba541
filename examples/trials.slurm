#!/bin/sh
# 10,000 sumo bouts as a Slurm array of 20 tasks. Submit it from the project's folder, and join the files afterwards:
#   sbatch examples/trials.slurm
#   cat trials-*.csv > all.csv
#SBATCH --job-name=robobridge
#SBATCH --array=0-19
#SBATCH --cpus-per-task=4
#SBATCH --mem=1G
#SBATCH --time=00:10:00
set -eu

size=${SEEDS_PER_TASK:-500}
first=$((SLURM_ARRAY_TASK_ID * size + 1))
header=--no-header
if [ "$SLURM_ARRAY_TASK_ID" -eq 0 ]; then header=--header; fi

robobridge run --world "${WORLD:-sumo.json}" --program "${PROGRAM:-examples/sumo.aesl}" \
  --seeds "$first-$((first + size - 1))" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$header" \
  > "$(printf 'trials-%04d.csv' "$SLURM_ARRAY_TASK_ID")"
