#!/usr/bin/env python3
"""Compares the ASTC, EAC, UASTC and BC7 encoders with others on one thread: speed, PSNR of x and y, and angular error.

    pip install numpy pillow etcpak ispc-texcomp texture2ddecoder    # and install astcenc
    npm --prefix benches/basis install
    cargo build --release && python3 benches/mobile.py IMAGE...

An image is a normal map, or a height map from which one is generated. Every encoder gets the same 8-bit codes, and no
time includes files. NORMALSMITH and ASTCENC name other binaries.
"""

import argparse
import json
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import etcpak
import ispc_texcomp
import numpy as np
import texture2ddecoder
from PIL import Image

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
ASTCENC = os.environ.get("ASTCENC", "astcenc")
BASIS_CODEC = Path(__file__).resolve().parent / "basis/codec.js"
CPU_OPTIONS = ["--backend", "cpu", "--threads", "1"]
NORMAL_MAP_OPTIONS = ["--input", "normal", "--input-green", "up", "--no-mips", *CPU_OPTIONS]
ASTC_HEADER_BYTES = 16
KTX2_LEVEL_INDEX_OFFSET = 80


class Format(NamedTuple):
    options: str
    # Returns BGRA bytes. None: Basis Universal's transcoder decodes the format.
    decode: Callable[[bytes, int, int], bytes] | None
    # The indices of x, y and, if it is stored, z in RGBA.
    channels: tuple[int, ...] = (0, 1, 2)


def decode_astc(blocks, width, height):
    return texture2ddecoder.decode_astc(blocks, width, height, 4, 4)


FORMATS = {
    "eac": Format("--compress eac", texture2ddecoder.decode_eacrg, (0, 1)),
    "astc": Format("--compress astc", decode_astc),
    "astc-rrrg": Format("--compress astc --swizzle rrrg", decode_astc, (0, 3)),
    "uastc": Format("--compress uastc", None),
    "uastc-rrrg": Format("--compress uastc --swizzle rrrg", None, (0, 3)),
    "bc7": Format("--compress bc7", texture2ddecoder.decode_bc7),
    "bc5": Format("--compress bc5", texture2ddecoder.decode_bc5, (0, 1)),
}


def run_command(*arguments):
    result = subprocess.run([str(argument) for argument in arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{shlex.join(result.args)} failed: {result.stderr or result.stdout}")
    return result.stdout


def read_rgba(path):
    return np.asarray(Image.open(path).convert("RGBA"))


def decode_blocks(blocks, format_name, shape):
    height, width = shape[:2]
    bgra = np.frombuffer(FORMATS[format_name].decode(blocks, width, height), np.uint8)
    return bgra.reshape(height, width, 4)[..., [2, 1, 0, 3]]


def decode_uastc(ktx2_path, shape):
    rgba_path = ktx2_path.with_suffix(".rgba")
    run_command("node", BASIS_CODEC, "decode", ktx2_path, rgba_path)
    return np.fromfile(rgba_path, np.uint8).reshape(shape)


def compute_mean_degrees(codes, expected_codes):
    """Returns the mean angle between two maps of xyz codes. Where `codes` has only x and y, z is reconstructed."""
    actual, expected = codes / 127.5 - 1, expected_codes / 127.5 - 1
    if actual.shape[2] == 2:
        actual = np.dstack([actual, np.sqrt(np.maximum(1 - np.square(actual).sum(axis=2), 0))])
    sines = np.linalg.norm(np.cross(actual, expected), axis=2)
    return np.degrees(np.arctan2(sines, (actual * expected).sum(axis=2))).mean()


def write_source(image_path, source_path, arguments):
    """Writes the centre of the image's normal map, with sides that are multiples of 4, and returns it as RGBA."""
    # Without unit vectors, dropping z would change x and y for normalsmith alone.
    options = ["--swizzle", "xyz", "--bits", "8", "--renormalize", "--overwrite", *CPU_OPTIONS]
    options += shlex.split(arguments.options)
    run_command(PROGRAM, image_path, "-o", source_path, *options)
    normals = read_rgba(source_path)
    height, width = (min(side, arguments.crop or side) // 4 * 4 for side in normals.shape[:2])
    if not height or not width:
        sys.exit(f"{image_path}: expected at least 4x4 texels, got {normals.shape[1]}x{normals.shape[0]}")
    top, left = (normals.shape[0] - height) // 2, (normals.shape[1] - width) // 2
    normals = np.ascontiguousarray(normals[top : top + height, left : left + width])
    Image.fromarray(normals[..., :3]).save(source_path)
    return normals


def run_normalsmith(quality, format_name, source_path, normals):
    """Like each runner, returns the decoded RGBA texels and the encoding time in seconds."""
    options = [*FORMATS[format_name].options.split(), "--quality", quality, *NORMAL_MAP_OPTIONS]
    output_path = source_path.with_name("blocks.ktx2")
    run_command(PROGRAM, source_path, "-o", output_path, "--overwrite", *options)
    report = run_command(PROGRAM, "bench", source_path, "--ext", "ktx2", "--seconds", "0.2", "--json", *options)
    seconds = json.loads(report.splitlines()[0])["min_ms"] / 1000
    if FORMATS[format_name].decode is None:
        return decode_uastc(output_path, normals.shape), seconds
    data = output_path.read_bytes()
    offset, size = struct.unpack_from("<2Q", data, KTX2_LEVEL_INDEX_OFFSET)
    return decode_blocks(data[offset : offset + size], format_name, normals.shape), seconds


def run_astcenc(options, format_name, source_path, normals):
    output_path = source_path.with_name("blocks.astc")
    report = run_command(ASTCENC, "-cl", source_path, output_path, "4x4", *options.split(), "-j", "1")
    texels_per_second = 1e6 * float(re.search(r"Coding rate:\s+([\d.]+)", report)[1])
    texels = decode_blocks(output_path.read_bytes()[ASTC_HEADER_BYTES:], format_name, normals.shape)
    return texels, normals[..., 0].size / texels_per_second


def run_etcpak(format_name, _source_path, normals):
    encode = partial(etcpak.compress_eac_rg, normals.tobytes(), normals.shape[1], normals.shape[0])
    return decode_blocks(encode(), format_name, normals.shape), min(timeit.repeat(encode, number=1, repeat=3))


def run_basis(level, format_name, source_path, normals):
    rgba_path, output_path = source_path.with_suffix(".rgba"), source_path.with_name("blocks.ktx2")
    (normals[..., [0, 0, 0, 1]] if format_name == "uastc-rrrg" else normals).tofile(rgba_path)
    height, width = normals.shape[:2]
    report = run_command("node", BASIS_CODEC, "encode", rgba_path, output_path, width, height, level)
    return decode_uastc(output_path, normals.shape), float(report.splitlines()[-1])


def run_ispc(profile, format_name, _source_path, normals):
    surface = ispc_texcomp.RGBASurface(normals.tobytes(), normals.shape[1], normals.shape[0])
    encode = partial(ispc_texcomp.compress_blocks_bc7, surface, ispc_texcomp.BC7EncSettings.from_profile(profile))
    seconds = min(timeit.repeat(encode, timer=time.thread_time, number=1, repeat=2))
    return decode_blocks(encode(), format_name, normals.shape), seconds


def list_encoders(format_name):
    """Returns the runner of each encoder of a format, by name."""
    encoders = {f"normalsmith {quality}": partial(run_normalsmith, quality) for quality in ("fast", "normal", "best")}
    if format_name == "eac":
        encoders["etcpak"] = run_etcpak
    if format_name.startswith("astc"):
        for preset in ("-medium", "-thorough"):
            options = f"{preset} -normal" if format_name == "astc-rrrg" else preset
            encoders[f"astcenc {options}"] = partial(run_astcenc, options)
    if format_name.startswith("uastc"):
        encoders |= {f"Basis Universal level {level}": partial(run_basis, level) for level in (1, 2)}
    if format_name == "bc7":
        encoders |= {f"ISPC {profile}": partial(run_ispc, profile) for profile in ("veryfast", "basic", "slow")}
    return encoders


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    parser.add_argument("--format", action="append", choices=FORMATS, help="a format to measure (default: all)")
    parser.add_argument("--crop", type=int, metavar="SIDE", help="measure only a square at the centre of each map")
    parser.add_argument("--options", default="", help="normalsmith options for the maps, as in --options='--blur 1'")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    results, texel_count = {}, 0
    with tempfile.TemporaryDirectory() as directory:
        source_path = Path(directory, "normals.png")
        for image_path in arguments.images:
            normals = write_source(image_path, source_path, arguments)
            texel_count += normals[..., 0].size
            for format_name in arguments.format or FORMATS:
                for encoder_name, run_encoder in list_encoders(format_name).items():
                    texels, seconds = run_encoder(format_name, source_path, normals)
                    codes = texels[..., FORMATS[format_name].channels]
                    degrees = compute_mean_degrees(codes, normals[..., :3])
                    residuals = codes[..., :2] - normals[..., :2].astype(float)
                    # A lossless result counts as an error of one code in one texel, which keeps the mean finite.
                    psnr = 10 * np.log10(255**2 * residuals.size / max(np.square(residuals).sum(), 1))
                    results.setdefault((format_name, encoder_name), []).append((seconds, psnr, degrees))
                    print(f"{image_path.name}: {format_name}, {encoder_name}: {psnr:.2f} dB", file=sys.stderr)

    print("| Format | Encoder | Mpx/s | Mean PSNR, dB | Mean angle, degrees |\n|---|---|--:|--:|--:|")
    for (format_name, encoder_name), measurements in results.items():
        seconds, psnrs, angles = zip(*measurements, strict=True)
        speed = texel_count / sum(seconds) / 1e6
        print(f"| {format_name} | {encoder_name} | {speed:.2f} | {np.mean(psnrs):.2f} | {np.mean(angles):.3f} |")


if __name__ == "__main__":
    main()
