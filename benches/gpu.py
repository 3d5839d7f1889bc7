#!/usr/bin/env python3
"""Checks a GPU's bytes against the CPU's, and prints its times beside a texture copy and the same job in CuPy or PyTorch.

    pip install numpy    # and cupy, torch or both, for the peer
    cargo build --release && python3 benches/gpu.py [SIDE]

NORMALSMITH names a copied binary. `WGPU_BACKEND` narrows the adapters.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
# Each job's name, its sigma, and its further options. The peers make no mips or blocks.
JOBS = [("No blur", 0, []), ("Sigma 2", 2, []), ("Sigma 16", 16, []), ("Sigma 2, mips, BC5", 2, ["--ext", "dds"])]
# From Scharr's sum of 8-bit codes to a slope, at strength 6.
GAIN = 6 / 255 / 32
RUN_COUNT = 50
# `torch.compile` takes minutes for the taps of a wider blur.
MAX_TORCH_SIGMA = 4


def create_gaussian_weights(sigma):
    curve = np.exp(-0.5 * (np.arange(-math.ceil(3 * sigma), math.ceil(3 * sigma) + 1) / sigma) ** 2)
    return (curve / curve.sum()).astype(np.float32)


def measure_cupy_ms(heights, sigma):
    """CuPy's separable filter, and then one hand-written kernel."""
    import cupy
    from cupyx.profiler import benchmark
    from cupyx.scipy.ndimage import correlate1d

    body = f"""
        int x = i % side, y = i / side;
        auto tap = [&](int dx, int dy) {{ return (float) h[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)]; }};
        float falling = tap(1, 1) - tap(-1, -1), rising = tap(1, -1) - tap(-1, 1);
        float left = -{GAIN}f * (3 * (falling + rising) + 10 * (tap(1, 0) - tap(-1, 0)));
        float up = {GAIN}f * (3 * (falling - rising) + 10 * (tap(0, 1) - tap(0, -1)));
        float scale = 127.5f * rsqrtf(left * left + up * up + 1);
        texel = (int) (left * scale + 128) | (int) (up * scale + 128) << 8 | (int) (scale + 128) << 16;
    """
    encode = cupy.ElementwiseKernel("raw T h, int32 side", "uint32 texel", body, "normals")
    source, texels = cupy.asarray(heights), cupy.empty(heights.shape, cupy.uint32)
    weights, intermediates = (
        cupy.asarray(create_gaussian_weights(sigma or 1)),
        cupy.empty((2, *heights.shape), cupy.float32),
    )

    def job():
        surface = source
        for axis in (0, 1) if sigma else ():
            surface = correlate1d(surface, weights, axis, intermediates[axis], mode="nearest")
        encode(surface, np.int32(len(heights)), texels)

    return 1000 * float(np.median(benchmark(job, n_repeat=RUN_COUNT).gpu_times))


def measure_torch_ms(heights, sigma):
    """Slices and sums, which `torch.compile` fuses."""
    import torch

    side, weights = len(heights), create_gaussian_weights(sigma or 1).tolist()

    def pad_surface(surface, reach):
        return torch.nn.functional.pad(surface[None], [reach] * 4, mode="replicate")[0]

    @torch.compile
    def job(source):
        surface = source.float()
        if sigma:
            surface = pad_surface(surface, len(weights) // 2)
            surface = sum(weight * surface[tap : tap + side] for tap, weight in enumerate(weights))
            surface = sum(weight * surface[:, tap : tap + side] for tap, weight in enumerate(weights))
        surface = pad_surface(surface, 1)
        across, down = surface[:, 2:] - surface[:, :-2], surface[2:] - surface[:-2]
        left = -GAIN * (3 * (across[:-2] + across[2:]) + 10 * across[1:-1])
        up = GAIN * (3 * (down[:, :-2] + down[:, 2:]) + 10 * down[:, 1:-1])
        scale = 127.5 * torch.rsqrt(left * left + up * up + 1)
        return (left * scale + 128).int() | (up * scale + 128).int() << 8 | (scale + 128).int() << 16

    source, times = torch.from_numpy(heights).cuda(), []
    for _ in range(RUN_COUNT):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record(), job(source), end.record(), end.synchronize()
        times.append(start.elapsed_time(end))
    return float(np.median(times))


def measure_fastest_peer(heights, sigma):
    peers = [("CuPy", measure_cupy_ms), ("PyTorch", measure_torch_ms)][: 2 if sigma <= MAX_TORCH_SIGMA else 1]
    installed = [(name, measure) for (name, measure), module in zip(peers, ("cupy", "torch")) if find_spec(module)]
    return min(((measure(heights, sigma), name) for name, measure in installed), default=None)


def main(side, scratch):
    subprocess.run([PROGRAM, "doctor"], check=True)
    waves = np.sin(np.arange(side) / 23)
    heights = (120 + 100 * np.outer(waves, waves) + np.random.default_rng(0).integers(0, 16, (side, side))).astype(
        np.uint8
    )
    heights.tofile(scratch / "heights.raw")

    print("\n| Job | normalsmith, ms | Texture copy, ms | Peer | Peer, ms | Ratio |\n|---|--:|--:|---|--:|--:|")
    for name, sigma, options in JOBS:
        command = [PROGRAM, "bench", scratch / "heights.raw", "--json", "--backend", "gpu", "--edge", "clamp"]
        command += ["--tile-size", str(side), "--blur", str(sigma), *options]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        peer = None if options else measure_fastest_peer(heights, sigma)
        peer_cells = f"{peer[1]} | {peer[0]:.3f} | {peer[0] / report['median_ms']:.2f}×" if peer else "– | – | –"
        print(f"| {name} | {report['median_ms']:.3f} | {report['copy_ms']:.3f} | {peer_cells} |", flush=True)
    print(
        f"\n{side}² 8-bit grey on {report['adapter']}"
        + ("" if report["hardware"] else ": a software adapter, not a GPU")
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(int(sys.argv[1]) if sys.argv[1:] else 4096, Path(directory))
