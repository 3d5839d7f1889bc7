#!/usr/bin/env python3
"""Times each feature through each interface, on a mosaic of real photos, in nanoseconds per input texel.

    pip install numpy opencv-python-headless ./bindings/python
    cargo build --release --workspace && npm --prefix bindings/web run build
    python3 benches/interfaces.py PHOTO... [--sides 64,1023] [--through program,c] [--only blur]

`rust`, `c`, `python` and `wasm` work in memory. The others are whole processes, from PNG files to files.
`rust` is `normalsmith bench`, which reuses its outputs. `wasm` has one thread. `gpu`, which runs only
if it is named, is the device's time for that command, without upload and readback.
"""

import argparse
import ctypes
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
MIN_SECONDS = 0.15
MAX_GPU_TILE_SIDE = 4096
# The texels of all files in a batch, and the bounds of its file count.
BATCH_TEXELS, BATCH_FILE_COUNTS = 2**24, (2, 200)
# Each job's input and options.
JOBS = {
    "Normal map": ("grey", {}),
    "Color input": ("colour", {}),
    "16-bit input and output": ("deep", {"bits": 16}),
    "Sigma 2": ("grey", {"blur": 2}),
    "Sigma 16": ("grey", {"blur": 16}),
    "Sprite": ("sprite", {}),
    "Sprite, sigma 2": ("sprite", {"blur": 2}),
    "Sprite style": ("sprite", {"style": "sprite"}),
    "Photo style": ("colour", {"style": "photo"}),
    "Seamless": ("grey", {"seamless": True}),
    "De-terracing": ("grey", {"deterrace": True}),
    "Cells of about 16²": ("grey", {"cells": None}),
    "Half size": ("grey", {"size": "50%"}),
    "Cavity": ("grey", {"maps": "cavity"}),
    "Curvature": ("grey", {"maps": "curvature"}),
    "Roughness": ("grey", {"maps": "roughness"}),
    "Ambient occlusion": ("grey", {"maps": "ao"}),
    "Normal map and ORM": ("grey", {"maps": "normal,orm"}),
    "A normal map, flipped": ("normal", {"green": "down"}),
    "Height from normals": ("normal", {"maps": "height"}),
    "TGA": ("grey", {"ext": "tga"}),
    "TIFF": ("grey", {"ext": "tif"}),
    "EXR": ("grey", {"ext": "exr"}),
    "BC5 with mipmaps": ("grey", {"ext": "dds"}),
    **{
        f"{name.upper()} with mipmaps": ("grey", {"ext": "ktx2", "compress": name})
        for name in ("eac", "astc", "uastc", "bc7")
    },
}


def run_command(*command, stdin=b""):
    return subprocess.run(list(map(str, command)), input=stdin, stdout=subprocess.PIPE, check=True).stdout


def create_mosaic(photos, side):
    """The photos side by side at their own scale, cropped to `side`."""
    cell = min(side, *(min(photo.shape[:2]) for photo in photos))
    cells, count = itertools.cycle(photo[:cell, :cell] for photo in photos), -(-side // cell)
    return np.vstack([np.hstack([next(cells) for _ in range(count)]) for _ in range(count)])[:side, :side]


def write_inputs(photos, side):
    colour = create_mosaic(photos, side)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    smooth = cv2.blur(grey, (25, 25))
    images = {
        "grey": grey,
        "colour": colour,
        "deep": cv2.blur(grey.astype(np.uint16) * 257, (3, 3)),
        "sprite": np.dstack([colour, (smooth > np.percentile(smooth[::4, ::4], 30)) * np.uint8(255)]),
    }
    for name, image in images.items():
        cv2.imwrite(f"{name}.png", image)
    run_command(PROGRAM, "grey.png", "-o", "normal.png", "-q")


def read_samples(path):
    """The samples of a PNG file, in RGB order."""
    image = cv2.imread(path, cv2.IMREAD_UNCHANGED)
    return image if image.ndim == 2 else np.ascontiguousarray(image[..., [2, 1, 0, 3][: image.shape[2]]])


def measure_seconds(work, prepare=lambda: None):
    """The fastest of the runs that fit `MIN_SECONDS`. Only a run of over a second is not repeated."""
    times = []
    while sum(times) < (1 if len(times) == 1 else MIN_SECONDS):
        prepare()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def format_flags(options):
    return [f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()]


def measure_process(*arguments):
    def remove_outputs():
        for directory in ("out", ".normalsmith"):
            shutil.rmtree(directory, ignore_errors=True)

    return measure_seconds(lambda: run_command(PROGRAM, *arguments, "-q"), remove_outputs)


def create_batch(path, side):
    """Fills the directory `art` with copies of the file. Returns their count."""
    count = int(np.clip(BATCH_TEXELS // side**2, *BATCH_FILE_COUNTS))
    shutil.rmtree("art", ignore_errors=True)
    Path("art").mkdir()
    for index in range(count):
        shutil.copy(path, f"art/{index}.png")
    return count


def measure_program(path, side, options):
    return measure_process(path, "-o", "out/", *format_flags(options))


def measure_batch(path, side, options):
    count = create_batch(path, side)
    return measure_process("art", "-o", "out/", *format_flags(options)) / count


def measure_build(path, side, options):
    count = create_batch(path, side)
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    Path("normalsmith.toml").write_text(f'[[rule]]\ninclude = ["art/**"]\n{keys}')
    return measure_process("build") / count


def measure_rust(path, side, options):
    report = run_command(PROGRAM, "bench", path, "--json", "--seconds", MIN_SECONDS, *format_flags(options))
    return json.loads(report)["min_ms"] / 1000


def measure_gpu(path, side, options):
    return measure_rust(path, side, {**options, "backend": "gpu", "tile-size": min(side, MAX_GPU_TILE_SIDE)})


def measure_python(path, side, options):
    import normalsmith

    warnings.simplefilter("ignore", normalsmith.NormalsmithWarning)
    samples = read_samples(path)
    # Blocks are not an array, so they are returned in their container.
    function = normalsmith.encode if options.get("ext") in ("dds", "ktx2") else normalsmith.generate
    return measure_seconds(lambda: function(samples, **options))


class NormalsmithInput(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        *((name, ctypes.c_uint32) for name in ("format", "width", "height")),
        ("stride", ctypes.c_ssize_t),
        ("data", ctypes.c_void_p),
        ("byte_count", ctypes.c_size_t),
    )


def measure_c(path, side, options):
    library, samples = ctypes.CDLL(next(Path(PROGRAM).parent.glob("*normalsmith_c.[sd][oyl]*"))), read_samples(path)
    # `NormalsmithFormat`: 100 for each byte of a sample, plus the channel count unless that is 1.
    texel_format = 100 * samples.itemsize + (samples.shape[2] if samples.ndim == 3 else 0)
    source = NormalsmithInput(None, texel_format, side, side, 0, samples.ctypes.data, samples.nbytes)
    handle, job, result = (ctypes.c_void_p() for _ in range(3))
    assert library.normalsmith_create_options(ctypes.byref(handle)) == 0
    assert library.normalsmith_set_options_json(handle, json.dumps(options).encode()) == 0
    assert library.normalsmith_create_job(handle, None, ctypes.c_size_t(0), ctypes.byref(job)) == 0

    def generate_maps():
        assert library.normalsmith_generate_maps(job, ctypes.byref(source), ctypes.byref(result)) == 0
        library.normalsmith_destroy_result(result)

    seconds = measure_seconds(generate_maps)
    library.normalsmith_destroy_job(job)
    library.normalsmith_destroy_options(handle)
    return seconds


def measure_wasm(path, side, options):
    samples = read_samples(path)
    script = Path(__file__).resolve().parents[1] / "bindings/web/scripts/time-job.js"
    job = {"side": side, "sampleBytes": samples.itemsize, "options": options, "minSeconds": MIN_SECONDS}
    return float(run_command("node", "--no-liftoff", script, json.dumps(job), stdin=samples.tobytes()))


INTERFACES = {
    "rust": measure_rust,
    "gpu": measure_gpu,
    "c": measure_c,
    "python": measure_python,
    "wasm": measure_wasm,
    "program": measure_program,
    "batch": measure_batch,
    "build": measure_build,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", nargs="+")
    parser.add_argument("--sides", default="64,1023,4096,13000")
    parser.add_argument("--through", default=",".join(name for name in INTERFACES if name != "gpu"))
    parser.add_argument("--only", nargs="+", default=[""], help="run the jobs whose names contain one of these")
    args = parser.parse_args()
    photos, interfaces = [cv2.imread(path) for path in args.photos], args.through.split(",")
    for side in map(int, args.sides.split(",")):
        print(f"\n| {side}² | {' | '.join(interfaces)} |\n|---|{'--:|' * len(interfaces)}")
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            write_inputs(photos, side)
            cell = min((cell for cell in range(1, side + 1) if side % cell == 0), key=lambda cell: abs(cell - 16))
            for name, (source, options) in JOBS.items():
                options = {"cells": f"{cell}x{cell}"} if "cells" in options else options
                if any(text in name for text in args.only):
                    seconds = (INTERFACES[interface](f"{source}.png", side, options) for interface in interfaces)
                    cells = (f"{float(f'{1e9 * value / side**2:.2g}'):g}" for value in seconds)
                    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
