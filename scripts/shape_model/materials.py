"""Loads pairs of colour and normal maps, and scores predictions against them."""

import csv
import zlib
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

# Materials are resized to the network's working size.
SIDE = 256
# Without a split in materials.tsv, one material in this many is held out.
VALIDATION_INTERVAL = 8
# A score below this counts as inverted.
INVERTED_SCORE = -0.05


def load_image(path: Path) -> Tensor:
    codes = np.array(Image.open(path).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BOX))
    return torch.from_numpy(codes).permute(2, 0, 1) / 255


def load_material(color_path: Path, normal_path: Path) -> Tensor:
    """Red, green and blue, then the negated x and y of the normal with y down the rows: the sines of the slopes."""
    sines = (load_image(normal_path)[:2] * 2 - 1) * torch.tensor([-1, 1]).view(2, 1, 1)
    return torch.cat([load_image(color_path), sines - sines.mean((1, 2), keepdim=True)])


def load_materials(directory: Path) -> tuple[Tensor, Tensor]:
    """The training and the validation materials: tiling `NAME_color.*` and `NAME_normal.*` images, with green up."""
    table = directory / "materials.tsv"
    rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t") if table.exists() else []
    is_training = {row["asset_id"]: row["split"] == "train" for row in rows}
    normal_paths = {path.stem.removesuffix("_normal"): path for path in directory.glob("*_normal.*")}
    training: list[Tensor] = []
    validation: list[Tensor] = []
    for color_path in sorted(directory.glob("*_color.*")):
        name = color_path.stem.removesuffix("_color")
        if name not in normal_paths:
            raise SystemExit(f"{color_path} has no {name}_normal image")
        is_held_out = not is_training.get(name, zlib.crc32(name.encode()) % VALIDATION_INTERVAL != 0)
        (validation if is_held_out else training).append(load_material(color_path, normal_paths[name]))
    if not training or not validation:
        raise SystemExit(f"{directory} has {len(training)} training and {len(validation)} validation pairs")
    return torch.stack(training), torch.stack(validation)


def subtract_mean(images: Tensor) -> Tensor:
    return images - images.mean((2, 3), keepdim=True)


def to_sines(slopes: Tensor) -> Tensor:
    """The x and y of the normals of `slopes`, negated. The mean slope is discarded, as in the product."""
    centred = subtract_mean(slopes)
    return centred * (1 + centred.square().sum(1, keepdim=True)).rsqrt()


def compute_mean_square(images: Tensor) -> Tensor:
    return images.square().mean((1, 2, 3))


def compute_correlation(actual: Tensor, expected: Tensor) -> Tensor:
    """The correlation of each pair of images, which must have a mean of 0."""
    return (actual * expected).mean((1, 2, 3)) * (
        compute_mean_square(actual) * compute_mean_square(expected) + 1e-9
    ).rsqrt()


def format_score(outputs: Tensor, materials: Tensor) -> str:
    scores = compute_correlation(to_sines(outputs[:, :2]), materials[:, 3:])
    inverted_count = int((scores < INVERTED_SCORE).sum())
    return f"mean {scores.mean():.4f}, median {scores.median():.3f}, {inverted_count} of {len(scores)} inverted"
