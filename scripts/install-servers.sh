#!/usr/bin/env bash
# Install what the integration tests start: Slurm and munge from Debian, SeaweedFS from conda-forge.
source "$(dirname "$0")/debian.sh"
cd "$(dirname "$0")/.."

install_debian_packages slurm-wlm munge iproute2

if [ ! -x .servers/bin/weed ]; then
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    if [ -z "$conda" ]; then
        echo "error: installing SeaweedFS needs micromamba, mamba or conda" >&2
        exit 1
    fi
    "$conda" create --yes --quiet --prefix "$PWD/.servers" --override-channels --channel conda-forge seaweedfs
fi
