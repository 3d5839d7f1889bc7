#!/usr/bin/env python3
"""Times the Python module beside the Rust call and the OpenCV pipeline of peers.py, on two threads.

    cargo build --release && pip install ./bindings/python opencv-python-headless numba
    python3 benches/python.py [SIDE]

The Rust call is `normalsmith bench`. It reuses its output, as OpenCV and `out=` do.
"""

import json
import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

# Read when the first job starts the global pool, which is the pool that a default call uses.
os.environ["RAYON_NUM_THREADS"] = "2"

import cv2
import numpy as np
from peers import CPU_OPTIONS, PROGRAM, create_heights, create_opencv_job, measure_min_ms, run_command

import normalsmith

ROUND_COUNT = 7


def measure_case(side, sigma, directory):
    """Returns the milliseconds of a Python call with `out`, of one without, of the Rust call and of OpenCV."""
    heights, path = create_heights(side), directory / "heights.png"
    cv2.imwrite(str(path), heights)
    call = partial(normalsmith.generate, heights, blur=sigma, edge="clamp", backend="cpu")
    out, opencv_job = call(), create_opencv_job(heights, sigma)
    assert np.abs(opencv_job()[..., ::-1].astype(np.int16) - out["normal"]).mean() < 1
    bench = [PROGRAM, "bench", path, "--blur", sigma, "--json", "--seconds", 0.2, *CPU_OPTIONS]
    run_count = min(max(20, 2**24 // side**2), 2000)
    # In alternation, so that a change in the machine's load reaches all four.
    rounds = [
        [
            measure_min_ms(partial(call, out=out), run_count),
            measure_min_ms(call, run_count),
            json.loads(run_command(*bench))["min_ms"],
            measure_min_ms(opencv_job, run_count // 4),
        ]
        for _ in range(ROUND_COUNT)
    ]
    return np.min(rounds, axis=0)


def main(large_side):
    warnings.simplefilter("ignore", normalsmith.NormalsmithWarning)
    print("| Input | With `out`, ms | New arrays, ms | Rust, ms | Python / Rust | OpenCV, ms | OpenCV / Python |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        for side, sigma in ((large_side, 0), (large_side, 2), (64, 0)):
            reused, new, rust, opencv = measure_case(side, sigma, Path(directory))
            cells = (
                f"{reused:.3g} | {new:.3g} | {rust:.3g} | {reused / rust:.2f} | {opencv:.3g} | {opencv / reused:.1f}"
            )
            print(f"| {side}², sigma {sigma} | {cells} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4096)
