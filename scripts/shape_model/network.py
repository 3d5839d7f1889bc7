"""The network that predicts slopes from colour, and its input features. src/planner/learned/ mirrors both."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

# The channels at each level, from the working size down to a sixteenth of it. Multiples of 16.
CHANNEL_COUNTS = (16, 32, 48, 64, 96)
FEATURE_COUNT = 8
# The slope along x, the slope down the rows, the detail gain, and an unused channel.
OUTPUT_COUNT = 4
# Every activation lies between 0 and this, so that all of them share one quantisation step.
MAX_ACTIVATION = 6.0
# The sigma of the window in which colours are centred and their contrast is measured, in texels.
WINDOW_SIGMA = 24.0
# Added to the contrast, so that the noise of a flat area is not amplified without bound.
CONTRAST_FLOOR = 1 / 128
CHROMA_GAIN = 2.0
LUMA_WEIGHTS = (0.2126, 0.7152, 0.0722)


def blur(images: Tensor, sigma: float, wraps: bool = False) -> Tensor:
    """A Gaussian blur of square images."""
    side = images.shape[-1]
    coords = torch.arange(side, device=images.device)
    distances = (coords[:, None] - coords).abs()
    if wraps:
        distances = torch.minimum(distances, side - distances)
    weights = torch.softmax(-0.5 * (distances / sigma) ** 2, 1)
    return weights @ images @ weights.T


def compute_luma(colors: Tensor) -> Tensor:
    return sum((weight * colors[:, [channel]] for channel, weight in enumerate(LUMA_WEIGHTS)), colors.new_zeros(()))


def compute_features(colors: Tensor, wraps: bool = False) -> Tensor:
    """The positive and negative parts of luma and chroma relative to their window, then its contrast and brightness."""
    luma = compute_luma(colors)
    channels = torch.cat([luma, colors[:, :1], colors[:, 2:]], 1)
    means = blur(channels, WINDOW_SIGMA, wraps)
    centred = channels - means
    centred = torch.cat([centred[:, :1], CHROMA_GAIN * (centred[:, 1:] - centred[:, :1])], 1)
    contrast = blur(centred[:, :1].abs(), WINDOW_SIGMA, wraps) + CONTRAST_FLOOR
    normalised = centred / contrast
    features = [normalised, -normalised, 6 * CONTRAST_FLOOR / contrast, 3 * means[:, :1]]
    return torch.cat(features, 1).clamp(0, MAX_ACTIVATION)


class Layer(nn.Module):
    """A convolution with batch normalisation and a clamp, or else a linear one."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, is_linear: bool = False) -> None:
        super().__init__()
        self.stride, self.margin = stride, kernel // 2
        self.weight = nn.Parameter(torch.randn(outputs, inputs, kernel, kernel) * (0.01 if is_linear else 0.05))
        self.norm = None if is_linear else nn.BatchNorm2d(outputs)

    def convolve(self, activations: Tensor, weight: Tensor) -> Tensor:
        """Wraps at the borders, except on training crops. Zero padding is faster, and harmless on the finest levels."""
        if self.training and weight.shape[1] <= CHANNEL_COUNTS[1]:
            return functional.conv2d(activations, weight, None, self.stride, self.margin)
        padded = functional.pad(activations, [self.margin] * 4, "replicate" if self.training else "circular")
        return functional.conv2d(padded, weight, None, self.stride)

    def forward(self, activations: Tensor) -> Tensor:
        sums = self.convolve(activations, self.weight)
        return sums if self.norm is None else functional.hardtanh(self.norm(sums), 0, MAX_ACTIVATION)


def merge_levels(fine: Tensor, coarse: Tensor, wraps: bool) -> Tensor:
    """Adds the bilinear enlargement of `coarse` to `fine`."""
    if wraps:
        coarse = functional.pad(coarse, [1] * 4, "circular")
    enlarged = functional.interpolate(coarse, scale_factor=2, mode="bilinear")
    return functional.hardtanh(fine + (enlarged[..., 2:-2, 2:-2] if wraps else enlarged), 0, MAX_ACTIVATION)


class Network(nn.Module):
    """A U-Net. `layers` are in the order of execution, which is also that of the weights file."""

    def __init__(self) -> None:
        super().__init__()
        levels = list(pairwise(CHANNEL_COUNTS))
        self.layers = [Layer(FEATURE_COUNT, CHANNEL_COUNTS[0])]
        for fine, coarse in levels:
            self.layers += [Layer(fine, coarse, stride=2), Layer(coarse, coarse)]
        for fine, coarse in reversed(levels):
            self.layers += [Layer(coarse, fine, kernel=1), Layer(fine, fine)]
        self.layers.append(Layer(CHANNEL_COUNTS[0], OUTPUT_COUNT, is_linear=True))
        self.registered_layers = nn.ModuleList(self.layers)

    def forward(self, features: Tensor) -> Tensor:
        return run_layers(features, list(self.layers), partial(merge_levels, wraps=not self.training))


def run_layers(
    features: Tensor, layers: list[Callable[[Tensor], Tensor]], merge: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """The topology, which the float and the integer network share."""
    remaining = iter(layers)
    levels = [next(remaining)(features)]
    for _ in CHANNEL_COUNTS[1:]:
        reduced = next(remaining)(levels[-1])
        levels.append(next(remaining)(reduced))
    activations = levels.pop()
    for skipped in reversed(levels):
        merged = merge(skipped, next(remaining)(activations))
        activations = next(remaining)(merged)
    return next(remaining)(activations)
