#!/usr/bin/env python3
"""Times the CPU path beside OpenCV, a fused numba kernel and nvcompress, on two threads.

    pip install numpy opencv-python-headless numba
    cargo build --release && python3 benches/peers.py [SIDE | PHOTO]

The peers make the same map (Scharr, strength 6, clamped edges) in float32, so they are neither exact nor portable.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numba
import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
THREADS = 2
CPU_OPTIONS = ["--backend", "cpu", "--threads", str(THREADS), "--edge", "clamp"]
# From Scharr's sum of 8-bit codes to a slope.
GAIN = np.float32(6 / 255 / 32)
POOL = ThreadPoolExecutor(THREADS)


def create_heights(side):
    """Octaves of smooth noise, with pixel noise."""
    random, total = np.random.default_rng(0), np.zeros((side, side), np.float32)
    for cells in 2 ** np.arange(4, int(math.log2(side)) + 1):
        octave = random.standard_normal((cells, cells), np.float32) / cells**0.7
        total += cv2.resize(octave, (side, side), interpolation=cv2.INTER_CUBIC)
    return cv2.normalize(total, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def create_gaussian_weights(sigma):
    return cv2.getGaussianKernel(2 * math.ceil(3 * sigma) + 1, sigma, cv2.CV_32F).ravel()


def run_in_bands(rows, work):
    list(POOL.map(lambda band: work(rows * band // THREADS, rows * (band + 1) // THREADS, band), range(THREADS)))


def create_opencv_job(image, sigma):
    """Returns a function that computes the map. It works in strips that fit the L2 cache, which whole-image calls do not."""
    rows, width = image.shape[:2]
    strip, weights = max(4, 2**17 // width), create_gaussian_weights(sigma)
    out, luma = np.empty((rows, width, 3), np.uint8), np.empty((rows, width), np.uint8)
    smooth = np.empty((THREADS, rows, width), np.float32)
    slopes, planes = (
        np.empty((THREADS, 3, strip + 2, width), np.float32),
        np.empty((THREADS, 3, strip, width), np.uint8),
    )

    def compute_band(top, bottom, index):
        start = max(0, top - len(weights) // 2 - 1)
        part = slice(start, min(rows, bottom + len(weights) // 2 + 1))
        grey = image[part] if image.ndim == 2 else cv2.cvtColor(image[part], cv2.COLOR_BGR2GRAY, luma[part])
        if sigma:
            grey = cv2.sepFilter2D(
                grey, cv2.CV_32F, weights, weights, smooth[index, part], borderType=cv2.BORDER_REPLICATE
            )
        for y in range(top, bottom, strip):
            count, lead = min(strip, bottom - y), int(y > 0)
            window = grey[y - lead - start : y + count + 1 - start]
            for axis, sign in ((0, -1), (1, 1)):
                cv2.Scharr(
                    window,
                    cv2.CV_32F,
                    1 - axis,
                    axis,
                    slopes[index, axis, : len(window)],
                    sign * float(GAIN),
                    0,
                    cv2.BORDER_REPLICATE,
                )
            across, down, up = slopes[index, :, lead : lead + count]
            up.fill(1)
            cv2.pow(cv2.accumulateSquare(down, cv2.accumulateSquare(across, up)), -0.5, up)
            normal = (up, cv2.multiply(down, up, down), cv2.multiply(across, up, across))
            codes = [
                cv2.convertScaleAbs(axis, plane[:count], 127.5, 127.5) for axis, plane in zip(normal, planes[index])
            ]
            cv2.merge(codes, out[y : y + count])

    return lambda: run_in_bands(rows, compute_band) or out


compiled = numba.njit(fastmath=True, error_model="numpy", nogil=True)


def create_numba_job(image, sigma):
    """Like `create_opencv_job`, in one kernel that is compiled for this processor, this radius and this layout."""
    (rows, width), is_colour = image.shape[:2], image.ndim == 3
    weights, lines, out = create_gaussian_weights(sigma), image.reshape(rows, -1), np.empty((rows, width), np.uint32)
    taps, radius, f32 = len(weights), len(weights) // 2, np.float32
    # Taps go in groups that the compiler unrolls, and the last group is filled with zeros.
    group = 7
    weights = np.pad(weights, (0, -taps % group))

    @compiled
    def to_float(line, values):
        for x in range(width):
            if is_colour:
                values[x] = (
                    f32(0.0722) * f32(line[3 * x])
                    + f32(0.7152) * f32(line[3 * x + 1])
                    + f32(0.2126) * f32(line[3 * x + 2])
                )
            else:
                values[x] = line[x]

    @compiled
    def convolve(values, starts, total):
        total[:] = 0
        for first in range(0, len(weights), group):
            offsets, factors = to_fixed_tuple(starts[first:], group), to_fixed_tuple(weights[first:], group)
            for x in range(np.uint64(width)):
                part = total[x]
                for tap in range(group):
                    part += factors[tap] * values[offsets[tap] + x]
                total[x] = part

    @compiled
    def pack(above, level, below, words):
        for x in range(width):
            falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
            left = -GAIN * (f32(3) * (falling + rising) + f32(10) * (level[x + 2] - level[x]))
            up = GAIN * (f32(3) * (falling - rising) + f32(10) * (below[x + 1] - above[x + 1]))
            scale = f32(127.5) / np.sqrt(left * left + up * up + f32(1))
            red, green, blue = (
                np.int32(left * scale + f32(128)),
                np.int32(up * scale + f32(128)),
                np.int32(scale + f32(128)),
            )
            words[x] = np.uint32(red | green << 8 | blue << 16)

    @compiled
    def compute_band(lines, out, top, bottom):
        pitch = width + 16
        recent, smooth, wide = (
            np.zeros(taps * pitch, f32),
            np.zeros((3, pitch), f32),
            np.zeros(width + 2 * len(weights), f32),
        )
        steps = np.arange(len(weights)).astype(np.uint64)
        for y in range(top - 1 - 2 * radius, bottom + 1):
            line, row = lines[min(max(y + radius, 0), rows - 1)], smooth[y % 3]
            to_float(line, recent[y % taps * pitch :] if radius else row[1:])
            if y < top - 1:
                continue
            if radius:
                convolve(
                    recent,
                    ((np.arange(len(weights)) + y + 1) % taps * pitch).astype(np.uint64),
                    wide[radius : radius + width],
                )
                wide[:radius], wide[radius + width :] = wide[radius], wide[radius + width - 1]
                convolve(wide, steps, row[1 : width + 1])
            row[0], row[width + 1] = row[1], row[width]
            if y > top:
                pack(smooth[(y - 2) % 3], smooth[(y - 1) % 3], row, out[y - 1])

    return lambda: (
        run_in_bands(rows, lambda top, bottom, _: compute_band(lines, out, top, bottom))
        or out.view(np.uint8).reshape(rows, width, 4)[..., 2::-1]
    )


def measure_min_ms(work, runs):
    def time_once():
        start = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - start)

    return min(time_once() for _ in range(runs))


def run_command(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def print_row(job, own_ms, peer, peer_ms):
    print(f"| {job} | {own_ms:.1f} | {peer} | {peer_ms:.1f} | {peer_ms / own_ms:.2f}× |", flush=True)


def create_images(source):
    """A grey and a colour image: generated ones if `source` is a side, and else those of the file at that path."""
    if isinstance(source, int):
        grey = create_heights(source)
        return grey, np.dstack([grey // 2, grey - grey // 4, grey])
    colour = cv2.imread(str(source))
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY), colour


def main(source):
    grey, colour = create_images(source)
    print("| Job | normalsmith, ms | Peer | Peer, ms | Ratio |\n|---|--:|---|--:|--:|")
    for name, image in (("grey", grey), ("colour", colour)):
        cv2.imwrite(f"{name}.png", image)
        for sigma in (0, 2, 16):
            run_command(PROGRAM, f"{name}.png", "-o", "normalsmith.png", "--blur", sigma, *CPU_OPTIONS)
            peers = {"OpenCV": create_opencv_job(image, sigma), "numba": create_numba_job(image, sigma)}
            for peer, job in peers.items():
                # OpenCV's luma has other weights, and is rounded to 8 bits.
                assert np.abs(job()[1:-1].astype(np.int16) - cv2.imread("normalsmith.png")[1:-1]).mean() < 1, peer
            bench = [PROGRAM, "bench", f"{name}.png", "--blur", sigma, "--json", "--seconds", 0.2, *CPU_OPTIONS]
            # In alternation, so that a change in the machine's load reaches all three.
            rounds = [
                [json.loads(run_command(*bench))["min_ms"], *(measure_min_ms(job, 5) for job in peers.values())]
                for _ in range(5)
            ]
            own_ms, *peer_times = np.min(rounds, axis=0)
            for peer, peer_time in zip(peers, peer_times):
                print_row(f"{name}, sigma {sigma}", own_ms, peer, peer_time)

    own_ms = measure_min_ms(lambda: run_command(PROGRAM, "grey.png", "-o", "normalsmith.png", *CPU_OPTIONS), 7)
    peer_ms = measure_min_ms(
        lambda: cv2.imwrite("peer.png", create_opencv_job(cv2.imread("grey.png", cv2.IMREAD_UNCHANGED), 0)()), 3
    )
    print_row(
        f"PNG to PNG, {os.path.getsize('normalsmith.png') / os.path.getsize('peer.png'):.2f}× the bytes",
        own_ms,
        "OpenCV",
        peer_ms,
    )
    if shutil.which("nvcompress"):
        own_ms = measure_min_ms(lambda: run_command(PROGRAM, "grey.png", "-o", "normalsmith.dds", *CPU_OPTIONS), 7)
        print_row(
            "PNG to BC5 with mips",
            own_ms,
            "nvcompress",
            measure_min_ms(lambda: run_command("nvcompress", "-tonormal", "-bc5", "grey.png", "peer.dds"), 1),
        )


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "4096"
    source = int(argument) if argument.isdigit() else Path(argument).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(source)
        os.chdir(Path.home())
