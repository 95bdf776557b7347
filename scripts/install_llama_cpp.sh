#!/usr/bin/env bash
# Installs llama.cpp and a small model for it under build/, unless they are there.
# Usage: scripts/install_llama_cpp.sh [PYTHON], where PYTHON has adam-label[dev] installed.
set -euo pipefail

python="${1:-python3}"
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
prefix="$root/build/llama.cpp"
model=HuggingFaceTB/SmolLM2-135M-Instruct
gguf="$root/build/${model#*/}.gguf"

if ! "$prefix/bin/llama-server" --version >/dev/null 2>&1; then
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install llama.cpp: install it, put it on PATH, and run this again." >&2
        exit 1
    fi
    # The CPU build: the CUDA one is gigabytes larger.
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$gguf" ]; then
    "$python" "$root/scripts/convert_to_gguf.py" "$model" "$gguf.part"
    mv "$gguf.part" "$gguf"
fi
