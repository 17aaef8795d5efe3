#!/bin/bash
# Builds the heat3d sample and runs it on four nodes. From the repository's root:
#     sbatch samples/cluster/heat3d.sbatch [SIDE [STEPS]]
#SBATCH --job-name=heat3d
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --time=00:10:00
set -euo pipefail

# Load your site's compiler and MPI here, as they were when bpar was built.

# The folder must be one that all nodes see. Building in the job makes -march=native theirs.
program=$PWD/heat3d-$SLURM_JOB_ID
trap 'rm -f "$program"' EXIT
bparcc -O3 -march=native samples/workloads/heat3d.c -o "$program" -lm

# mpirun takes the nodes and the rank count from Slurm.
BPAR_STATS=$program.json mpirun "$program" "${1:-1200}" "${2:-200}"
