#!/usr/bin/env python3
"""Times height from normals beside a SciPy FFT solve on two threads, and measures the accuracy of both.

    pip install numpy scipy opencv-python-headless
    cargo build --release && python3 benches/integrate.py [NORMAL_MAP...]

Without arguments it times synthetic maps. With some, it prints the distance from the exact least-squares solution.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import fft

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
THREADS = 2
OPTIONS = ["--maps", "height", "--edge", "wrap", "--input-swizzle", "xyz", "--input-green", "up", "--backend", "cpu"]
STRENGTH = 24


def run_program(*arguments):
    return json.loads(subprocess.run([PROGRAM, *map(str, arguments), "--json"], check=True, capture_output=True).stdout)


def create_heights(side):
    """Periodic fractal noise from 0 to 1."""
    frequency = np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side))
    noise = fft.rfft2(np.random.default_rng(0).standard_normal((side, side)))
    heights = fft.irfft2(noise * np.exp(-20 * frequency**2) / (frequency + 0.01) ** 1.7, (side, side))
    return (heights - heights.min()) / np.ptp(heights)


def create_fft_solver(shape):
    """Returns a function from BGR codes to 16-bit heights and their relief. The spectral factors are precomputed."""
    v, u = 2 * np.pi * fft.fftfreq(shape[0])[:, None], 2 * np.pi * fft.rfftfreq(shape[1])
    laplacian = 2 * np.cos(u) + 2 * np.cos(v) - 4
    laplacian[0, 0] = 1
    inverse = (0.5 / laplacian).astype(np.float32)
    difference = np.float32([[-1, 0, 1]])

    def solve(codes):
        z, y, x = (cv2.subtract(channel, 127.5, dtype=cv2.CV_32F) for channel in cv2.split(codes))
        z = cv2.max(z, 4)
        p, q = (cv2.copyMakeBorder(cv2.divide(component, z), 1, 1, 1, 1, cv2.BORDER_WRAP) for component in (x, y))
        divergence = cv2.subtract(cv2.filter2D(q, -1, difference.T), cv2.filter2D(p, -1, difference))[1:-1, 1:-1]
        spectrum = fft.rfft2(divergence, workers=THREADS)
        spectrum *= inverse
        heights = fft.irfft2(spectrum, shape, workers=THREADS, overwrite_x=True)
        return cv2.normalize(heights, None, 0, 65535, cv2.NORM_MINMAX, cv2.CV_16U), np.ptp(heights)

    return solve


def solve_with_program(path):
    relief = run_program(path, *OPTIONS, "--input-faults", "none", "-o", "solved.png")["relief_pixels"]
    return cv2.imread("solved.png", cv2.IMREAD_UNCHANGED), relief


def measure_error(solution, expected):
    """The RMS error, in percent of the range of `expected`."""
    codes, relief = solution
    return 100 * (codes / 65535 * relief - expected).std() / np.ptp(expected)


def time_synthetic_maps():
    print("side  ours_ms  scipy_ms  ratio  ours_error  scipy_error")
    for side in (256, 1023, 4096):
        heights = create_heights(side)
        cv2.imwrite("heights.png", np.round(heights * 65535).astype(np.uint16))
        run_program("heights.png", "--strength", STRENGTH, "--edge", "wrap", "-o", "normals.png")
        codes, solve, times = cv2.imread("normals.png"), create_fft_solver(heights.shape), []
        for _ in range(7):
            start = time.perf_counter()
            peer_solution = solve(codes)
            times.append(1000 * (time.perf_counter() - start))
        ours, peer = run_program("bench", "normals.png", *OPTIONS, "--threads", THREADS)["median_ms"], np.median(times)
        errors = [
            measure_error(solution, heights * STRENGTH)
            for solution in (solve_with_program("normals.png"), peer_solution)
        ]
        print(f"{side:4} {ours:8.2f} {peer:9.2f} {peer / ours:6.2f} {errors[0]:10.3f}% {errors[1]:11.3f}%")


def compare_real_maps(paths):
    errors = []
    for path in paths:
        codes = cv2.imread(str(path))
        expected, relief = create_fft_solver(codes.shape[:2])(codes)
        errors.append(measure_error(solve_with_program(path), expected / 65535 * relief))
    print(len(errors), "maps; median, 90th percentile and maximum:", np.percentile(errors, [50, 90, 100]).round(2), "%")


if __name__ == "__main__":
    cv2.setNumThreads(THREADS)
    PROGRAM, normal_maps = Path(PROGRAM).resolve(), [Path(path).resolve() for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        if normal_maps:
            compare_real_maps(normal_maps)
        else:
            time_synthetic_maps()
