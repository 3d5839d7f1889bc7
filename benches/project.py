#!/usr/bin/env python3
"""Times `build` on a tree of textures: cold beside the plain batch, up to date, and after one change.

pip install numpy pillow
cargo build --release && python3 benches/project.py [COUNT [SIDE]]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
FILES_PER_DIRECTORY = 100
RUN_COUNT = 3


def write_texture(index, side, seed=0):
    path = Path(f"art/{index // FILES_PER_DIRECTORY}/{index}.png")
    path.parent.mkdir(parents=True, exist_ok=True)
    waves = np.sin(np.arange(side) / 9 + index)
    heights = 120 + 100 * np.outer(waves, waves) + np.random.default_rng([index, seed]).integers(0, 8, (side, side))
    Image.fromarray(heights.astype(np.uint8)).save(path, compress_level=1)


def measure_seconds(arguments, prepare=lambda run: None):
    times = []
    for run in range(RUN_COUNT):
        prepare(run)
        os.sync()
        start = time.perf_counter()
        subprocess.run([PROGRAM, *arguments.split(), "-q", "--backend", "cpu"], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def remove_directory(name):
    return lambda run: shutil.rmtree(name, ignore_errors=True)


def main(count=10_000, side=256):
    Path("normalsmith.toml").write_text('[[rule]]\ninclude = ["art/**"]\n')
    for index in range(count):
        write_texture(index, side)
    print(f"| {count} textures of {side}² | Seconds |\n|---|--:|")
    for name, *case in [
        ("The plain batch", "art -r -o out/", remove_directory("out")),
        ("A cold build", "build", remove_directory("out")),
        ("Up to date", "build"),
        ("One changed file", "build", lambda run: write_texture(0, side, run + 1)),
        ("Up to date, without the hash cache", "build", remove_directory(".normalsmith")),
    ]:
        print(f"| {name} | {measure_seconds(*case):.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        main(*map(int, sys.argv[1:]))
