"""Trains the network of `--shape learned`, on a CUDA device if there is one. docs/shape-model.md has the procedure."""

import argparse
import math
import time
from pathlib import Path

import torch
from augment import prepare_materials, sample_batch
from materials import compute_correlation, compute_mean_square, format_score, load_materials, subtract_mean, to_sines
from network import Network, blur, compute_features
from torch import Tensor, nn
from torch.nn import functional

# The texels at a crop's border that the loss ignores.
BORDER = 4
# The weights of the loss terms beside the correlation at full size.
COARSE_WEIGHT, AMPLITUDE_WEIGHT, DETAIL_WEIGHT = 0.25, 0.02, 0.3
# The share of the correlation that is measured after integration.
INTEGRATED_SHARE = 0.7
MOMENTUM = 0.9
WARMUP_STEP_COUNT = 50
REPORT_COUNT = 10


def apply_integration(slopes: Tensor) -> Tensor:
    """The slopes that remain after the product's height solver and its Scharr kernel, if the crop wrapped."""
    u = 2 * math.pi * torch.fft.fftfreq(slopes.shape[-1], device=slopes.device)
    along = torch.stack(torch.meshgrid(u, u, indexing="xy"))
    across, difference = along.flip(0), 2 * (along / 2).sin()
    rise = ((52 - 12 * across.cos()) * (along / 2).cos() - 8 * (1.5 * along).cos()) / 32
    solver = difference * rise / (difference.square().sum(0) + 1e-9)
    heights = (torch.fft.fft2(slopes) * solver).sum(1, keepdim=True)
    return torch.fft.ifft2(heights * along.sin() * (10 + 6 * across.cos()) / 16).real


def compute_loss(outputs: Tensor, features: Tensor, sines: Tensor) -> Tensor:
    """Rewards correlation at two scales and a true amplitude, and fits the gain from luma to the finest relief."""
    luma = features[:, :1] - features[:, 3:4]
    fine_luma, fine_sines = luma - blur(luma, 1.0), sines - blur(sines, 1.0)
    luma_slopes = torch.cat([(fine_luma.roll(-1, axis) - fine_luma.roll(1, axis)) / 2 for axis in (3, 2)], 1)
    detail_error = blur(outputs[:, 2:3], 2.0) * luma_slopes - fine_sines

    inner = (..., slice(BORDER, -BORDER), slice(BORDER, -BORDER))
    actual, expected = to_sines(outputs[inner][:, :2]), subtract_mean(sines[inner])
    coarse_score = compute_correlation(functional.avg_pool2d(actual, 4), functional.avg_pool2d(expected, 4))
    expected_power = compute_mean_square(expected) + 1e-4
    amplitude_error = ((compute_mean_square(actual) + 1e-4) / expected_power).log() / 2
    integrated_score = compute_correlation(to_sines(apply_integration(outputs[:, :2])[inner]), expected)
    # The kernel hides the highest frequencies, which only the direct score keeps out of the heights.
    score = torch.lerp(compute_correlation(actual, expected), integrated_score, INTEGRATED_SHARE)
    losses = 1 - score + COARSE_WEIGHT * (1 - coarse_score)
    losses = losses + AMPLITUDE_WEIGHT * amplitude_error.square()
    return (losses + DETAIL_WEIGHT * (compute_mean_square(detail_error[inner]) / expected_power).log1p()).mean()


@torch.no_grad()
def apply_muon_step(weight: Tensor, velocity: Tensor, learning_rate: float, weight_decay: float) -> None:
    """Momentum with orthogonalised updates (Muon). `torch.optim.Muon` takes no convolution weights."""
    assert weight.grad is not None
    velocity.lerp_(weight.grad, 1 - MOMENTUM)
    update = weight.grad.lerp(velocity, MOMENTUM).flatten(1)
    update = update / (update.norm() + 1e-12)
    for _ in range(5):
        gram = update @ update.T
        update = torch.addmm(update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445)
    weight.mul_(1 - learning_rate * weight_decay).sub_(update.view(weight.shape), alpha=learning_rate)


@torch.no_grad()
def predict(network: Network, materials: Tensor) -> Tensor:
    network.eval()
    outputs = torch.cat([network(compute_features(batch[:, :3], wraps=True)) for batch in materials.split(4)])
    network.train()
    return outputs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("materials", type=Path, help="a directory of NAME_color.* and NAME_normal.* pairs that tile")
    parser.add_argument("checkpoint", type=Path, help="the file to write the float weights to")
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument("--seconds", type=float, default=3600, help="the training time")
    parser.add_argument("--batch-size", type=int, default=12, help="crops per step")
    parser.add_argument("--crop", type=int, default=96, help="the side of a crop, a multiple of 16")
    parser.add_argument("--learning-rate", type=float, default=0.02, help="the peak rate of the convolution weights")
    parser.add_argument("--weight-decay", type=float, default=0.03, help="relative to the learning rate")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    training, validation = (materials.to(device) for materials in load_materials(arguments.materials))
    prepared = torch.cat([prepare_materials(batch) for batch in training.split(32)])
    network = Network().to(device).to(memory_format=torch.channels_last)
    if arguments.resume:
        network.load_state_dict(torch.load(arguments.resume, map_location=device))
    velocities = {layer.weight: torch.zeros_like(layer.weight) for layer in network.layers[:-1]}
    adam = torch.optim.Adam([parameter for parameter in network.parameters() if parameter not in velocities])

    start, step, report_count = time.monotonic(), 0, 0
    while report_count < REPORT_COUNT:
        progress = (time.monotonic() - start) / arguments.seconds
        learning_rate = arguments.learning_rate * max(0, min((step + 1) / WARMUP_STEP_COUNT, 1, 1.4 * (1 - progress)))
        colors, sines = sample_batch(prepared, arguments.batch_size, arguments.crop)
        features = compute_features(colors).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cuda", torch.bfloat16, enabled=device.type == "cuda"):
            outputs = network(features)
        network.zero_grad()
        compute_loss(outputs.float().contiguous(), features, sines).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for weight, velocity in velocities.items():
            apply_muon_step(weight, velocity, learning_rate, arguments.weight_decay)
        adam.param_groups[0]["lr"] = learning_rate / 10
        adam.step()
        step += 1
        if progress * REPORT_COUNT >= report_count + 1:
            report_count += 1
            print(f"step {step}: {format_score(predict(network, validation), validation)}", flush=True)
            torch.save(network.state_dict(), arguments.checkpoint)
    sample = training[:: max(1, len(training) // len(validation))]
    print(f"training materials: {format_score(predict(network, sample), sample)}")


if __name__ == "__main__":
    main()
