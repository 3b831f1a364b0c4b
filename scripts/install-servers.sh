#!/usr/bin/env bash
# Install what the integration tests start: Slurm and munge from Debian, SeaweedFS from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! PATH=$PATH:/usr/sbin type slurmctld slurmd munged ip >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurm-wlm munge iproute2
fi

if [ ! -x .servers/bin/weed ]; then
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    if [ -z "$conda" ]; then
        echo "error: installing SeaweedFS needs micromamba, mamba or conda" >&2
        exit 1
    fi
    "$conda" create --yes --quiet --prefix "$PWD/.servers" --override-channels --channel conda-forge seaweedfs
fi
