#!/usr/bin/env python3
"""Scores the shapes `luma` and `learned` against true normal maps, and times both on the CPU.

    pip install numpy opencv-python-headless
    cargo build --release && python3 benches/shape.py MATERIALS_DIRECTORY

The directory holds tiling NAME_color.* and NAME_normal.* pairs, with green up. Materials that its optional
materials.tsv marks as `train` are skipped.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
SHAPES = ("luma", "learned")
# A score below this counts as inverted.
INVERTED_SCORE = -0.05
TIMED_SIDES = (256, 1023, 2048, 4096)


def run_program(*arguments):
    command = [PROGRAM, *map(str, arguments), "--input", "height", "--backend", "cpu", "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def read_centred_xy(path):
    xy = cv2.imread(str(path))[..., 1:] / 127.5
    return xy - xy.mean((0, 1))


def list_pairs(directory):
    table = directory / "materials.tsv"
    rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t") if table.exists() else []
    excluded = {row["asset_id"] for row in rows if row["split"] == "train"}
    colors = {path.stem.removesuffix("_color"): path for path in sorted(directory.glob("*_color.*"))}
    return [(path, next(directory.glob(f"{name}_normal.*"))) for name, path in colors.items() if name not in excluded]


def compute_score(color_path, normal_path, shape, output_path):
    run_program(color_path, "-o", output_path, "--edge", "wrap", "--shape", shape)
    actual, expected = read_centred_xy(output_path), read_centred_xy(normal_path)
    return (actual * expected).sum() / np.sqrt(np.square(actual).sum() * np.square(expected).sum() + 1e-3)


def main(directory, temporary_path):
    pairs = list_pairs(directory)
    for shape in SHAPES:
        scores = np.array([compute_score(*pair, shape, temporary_path) for pair in pairs])
        inverted = f"{(scores < INVERTED_SCORE).sum()} of {len(scores)} inverted"
        print(f"{shape:8} mean {scores.mean():.3f}, median {np.median(scores):.3f}, {inverted}", flush=True)
    photo = cv2.imread(str(pairs[0][0]))
    for side in TIMED_SIDES:
        cv2.imwrite(str(temporary_path), cv2.resize(photo, (side, side), interpolation=cv2.INTER_CUBIC))
        plain, learned = (run_program("bench", temporary_path, "--shape", shape)["min_ms"] for shape in SHAPES)
        print(f"{side}²: luma {plain:.2f} ms, learned {learned:.1f} ms, {learned / plain:.1f} times", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1]), Path(temporary_directory) / "image.png")
