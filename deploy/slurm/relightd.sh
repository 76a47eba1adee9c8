#!/bin/bash
# Serves scenes from a GPU node. Usage: sbatch relightd.sh [OPTIONS] PATH...
# The job's output gives the tunnel to open. RELIGHTD names the program if it is not on the PATH.
#SBATCH --job-name=relightd
#SBATCH --output=relightd-%j.log
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=8:00:00
#SBATCH --signal=B:TERM@60
set -euo pipefail

explain_tunnel() {
    local line
    while IFS= read -r line; do
        echo "$line"
        [[ $line =~ ^listening\ on\ https?://(.+)/$ ]] || continue
        echo "On your own machine, run this and open http://localhost:8470/:"
        echo "  ssh -N -L 8470:${BASH_REMATCH[1]} -J ${SLURM_SUBMIT_HOST:-LOGIN_NODE} $HOSTNAME"
    done
}

# Other jobs share the node, so the port is a free one. The card is the one that Slurm names in
# CUDA_VISIBLE_DEVICES.
export RELIGHTD_LISTEN=${RELIGHTD_LISTEN:-127.0.0.1:0} RELIGHTD_DEVICE=${RELIGHTD_DEVICE:-gpu}
exec "${RELIGHTD:-relightd}" serve "$@" > >(explain_tunnel)
