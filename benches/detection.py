#!/usr/bin/env python3
"""Measures how often detection is right on labelled textures and on tiling materials.

    pip install numpy opencv-python-headless
    cargo build --release && python3 benches/detection.py LABELS.tsv MATERIALS_DIRECTORY

LABELS.tsv has the columns `file`, relative to it; `label`, which is `normal` for a normal map; and `green`, which is
`up`, `down` or empty. The directory holds tiling NAME_color.* and NAME_normal.* images, with green up.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")


def run_program(*arguments):
    output = subprocess.run([PROGRAM, *map(str, arguments), "--json"], check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def inspect_pixels(paths, directory):
    """The record of each file, under a name that suggests nothing."""
    copies = [shutil.copy(path, directory / f"{index}{path.suffix}") for index, path in enumerate(paths)]
    return run_program("inspect", *copies)


def print_rates(name, rows, directory):
    """Each row is a path, whether it is a normal map, and its green if that is known."""
    records = inspect_pixels([path for path, _, _ in rows], directory)
    normals = [(record, green) for record, (_, is_normal, green) in zip(records, rows, strict=True) if is_normal]
    detected_count = sum(record["kind"] == "normal" for record, _ in normals)
    false_count = sum(record["kind"] == "normal" for record in records) - detected_count
    green_rate = np.mean([record.get("green") in ("up", "down") for record, _ in normals])
    wrong_count = sum({record.get("green"), green} == {"up", "down"} for record, green in normals)
    counts = f"{detected_count} of {len(normals)} | {false_count} of {len(rows) - len(normals)}"
    print(f"| {name} | {counts} | {green_rate:.0%} | {wrong_count} of {sum(bool(green) for _, green in normals)} |")


def print_wrap_rates(paths, directory):
    random = np.random.default_rng(0)

    def crop_image(image):
        sides = [random.integers(side // 2, side * 7 // 8) for side in image.shape[:2]]
        top, left = (random.integers(0, full - side) for full, side in zip(image.shape, sides, strict=False))
        return image[top : top + sides[0], left : left + sides[1]]

    def shift_image(image):
        return np.roll(image, random.integers(0, image.shape[:2]), (0, 1))

    print("\n| Color maps | Axes that wrap |\n|---|--:|")
    for name, transform in (("Unchanged", np.asarray), ("Shifted", shift_image), ("Cropped", crop_image)):
        copies = [directory / f"{index}.png" for index in range(len(paths))]
        for path, copy in zip(paths, copies, strict=True):
            cv2.imwrite(str(copy), transform(cv2.imread(str(path))))
        print(f"| {name} | {np.mean([record['tiles'] for record in run_program('inspect', *copies)]):.0%} |")


def main(labels_path, materials):
    labels = csv.DictReader(labels_path.read_text().splitlines(), delimiter="\t")
    textures = [(labels_path.parent / row["file"], row["label"] == "normal", row["green"]) for row in labels]
    colours, normals = (sorted(materials.glob(f"*_{kind}.*")) for kind in ("color", "normal"))
    print("| Set | Normal maps detected | False positives | Green detected | Wrong green |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        print_rates("Textures", textures, Path(name))
        pairs = [(path, True, "up") for path in normals] + [(path, False, "") for path in colours]
        print_rates("Materials", pairs, Path(name))
        print_wrap_rates(colours, Path(name))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
