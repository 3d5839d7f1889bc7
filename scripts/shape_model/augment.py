"""Turns materials into training crops that resemble photographs: any scale and angle, lit, noisy and compressed."""

import math

import torch
from materials import SIDE
from network import compute_luma
from torch import Tensor
from torch.nn import functional

# The share of the crops that gets each augmentation.
RESAMPLING_SHARE, STAIN_SHARE, LIGHTING_SHARE, NOISE_SHARE, JPEG_SHARE = 0.45, 0.1, 0.2, 0.1, 0.1
# The range of a crop's texel size, in material texels.
MIN_SCALE, MAX_SCALE = 0.45, 1.7
# The distances at which a shadow ray is tested, in texels.
SHADOW_DISTANCES = (1.5, 3.0, 6.0, 12.0)
# The texels that bicubic sampling reads past a border.
MARGIN = 3


def draw_uniform(images: Tensor, low: float, high: float, channel_count: int = 1) -> Tensor:
    """One random value per image, and per channel if there are several."""
    return torch.empty(len(images), channel_count, 1, 1, device=images.device).uniform_(low, high)


def draw_mask(images: Tensor, share: float) -> Tensor:
    return draw_uniform(images, 0, 1) < share


def choose_crops(crops: Tensor, share: float) -> Tensor:
    """The indices of a random part of the batch."""
    return torch.randperm(len(crops), device=crops.device)[: max(1, round(share * len(crops)))]


def prepare_materials(materials: Tensor) -> Tensor:
    """Appends the least-squares height in texels as a channel, and a wrapped margin."""
    sines = materials[:, 3:]
    spectra = torch.fft.fft2(sines * (1 - sines.square().sum(1, keepdim=True)).clamp(min=0.05).rsqrt())
    frequency = 2 * math.pi * torch.fft.fftfreq(SIDE, device=materials.device)
    x, y = frequency, frequency[:, None]
    heights = torch.fft.ifft2(-1j * (x * spectra[:, :1] + y * spectra[:, 1:]) / (x**2 + y**2 + 1e-4)).real
    return functional.pad(torch.cat([materials, heights], 1), [MARGIN] * 4, "circular")


def sample_crops(materials: Tensor, side: int) -> Tensor:
    """A crop of each prepared material, mirrored, rotated and scaled. Some keep the exact texels."""
    is_resampled = draw_mask(materials, RESAMPLING_SHARE)
    scale = (draw_uniform(materials, math.log(MIN_SCALE), math.log(MAX_SCALE)) * is_resampled).exp()
    turns = draw_uniform(materials, 0, 4)
    angle = torch.where(is_resampled & draw_mask(materials, 0.4), turns, turns.floor()) * math.pi / 2
    mirror = torch.where(draw_mask(materials, 0.5), -1, 1)
    x_axis, y_axis = torch.cat([angle.cos(), angle.sin()], 1) * mirror, torch.cat([-angle.sin(), angle.cos()], 1)
    steps = torch.arange(side, device=materials.device)
    coords = draw_uniform(materials, 0, SIDE, 2).floor() + scale * (x_axis * steps + y_axis * steps[:, None])
    grid = (coords.remainder(SIDE) + MARGIN + 0.5) * 2 / (SIDE + 2 * MARGIN) - 1
    crops = functional.grid_sample(materials, grid.permute(0, 2, 3, 1), "bicubic", align_corners=False)
    sines = [(crops[:, 3:5] * axis).sum(1, keepdim=True) for axis in (x_axis, y_axis)]
    return torch.cat([crops[:, :3].clamp(0, 1), *sines, crops[:, 5:] / scale], 1)


def add_stain(colors: Tensor, patterns: Tensor) -> Tensor:
    """Multiplies by other materials' colours, which adds no relief."""
    stains = (patterns + 0.05) / (patterns + 0.05).mean((2, 3), keepdim=True)
    return (colors * stains ** draw_uniform(colors, -0.5, 0.5)).clamp(0, 1)


def add_lighting(colors: Tensor, sines: Tensor, heights: Tensor) -> Tensor:
    """Renders a sun, mostly from above, with cast shadows, and a sky that cavities occlude."""
    azimuth, elevation = draw_uniform(colors, -2.0, 2.0), draw_uniform(colors, 0.5, 1.4)
    direction = torch.cat([azimuth.sin(), -azimuth.cos()], 1)
    z = (1 - sines.square().sum(1, keepdim=True)).clamp(min=0).sqrt()
    sun = (z - (sines * direction).sum(1, keepdim=True) / elevation.tan()).clamp(min=0)
    side = colors.shape[-1]
    steps = (torch.arange(side, device=colors.device) + 0.5) * 2 / side - 1
    grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"))
    horizon = torch.zeros_like(heights)
    for distance in SHADOW_DISTANCES:
        shifted = (grid + direction * distance * 2 / side).permute(0, 2, 3, 1)
        rise = functional.grid_sample(heights, shifted, padding_mode="border", align_corners=False) - heights
        horizon = torch.maximum(horizon, rise / distance)
    sun = sun * torch.sigmoid(8 * (elevation.tan() - 2 * horizon))
    depth = functional.avg_pool2d(heights, 9, 1, 4, count_include_pad=False) - heights
    sky = (0.5 + 0.5 * z) * torch.exp(-depth.clamp(min=0) * draw_uniform(colors, 0.2, 1.5))
    light = torch.lerp(sky, sun, draw_uniform(colors, 0, 0.8))
    return (colors * light.clamp(min=0.02) ** (1 / 2.2)).clamp(0, 1)


def jitter_colors(colors: Tensor) -> Tensor:
    luma = compute_luma(colors)
    saturated = luma + (colors - luma) * draw_uniform(colors, 0.5, 1.5) * ~draw_mask(colors, 0.05)
    balanced = saturated * draw_uniform(colors, 0.85, 1.15, 3) * draw_uniform(colors, 0.7, 1.25)
    return balanced.clamp(1e-3, 1) ** draw_uniform(colors, -0.3, 0.3).exp()


def add_jpeg_damage(colors: Tensor) -> Tensor:
    """Quantises the cosine transform of 8×8 blocks, more coarsely at high frequencies and in chroma."""
    side = colors.shape[-1]
    steps = torch.arange(8, device=colors.device)
    cosines = functional.normalize(torch.cos(math.pi / 8 * steps[:, None] * (steps + 0.5)))
    basis = torch.block_diag(*[cosines] * (side // 8))
    frequency = steps.repeat(side // 8)
    step = (1 + 0.6 * (frequency + frequency[:, None])) * draw_uniform(colors, 2, 12) / 255

    def quantize(channels: Tensor, step: Tensor) -> Tensor:
        return basis.T @ ((basis @ channels @ basis.T / step).round() * step) @ basis

    luma = compute_luma(colors)
    return quantize(luma, step) + quantize(colors - luma, 3 * step)


def sample_batch(materials: Tensor, batch_size: int, side: int) -> tuple[Tensor, Tensor]:
    """Random colour crops of prepared materials, and the sines of their slopes."""
    crops = sample_crops(materials[torch.randint(len(materials), (batch_size,), device=materials.device)], side)
    colors, sines, heights = crops.split([3, 2, 1], 1)
    chosen = choose_crops(colors, STAIN_SHARE)
    colors[chosen] = add_stain(colors[chosen], colors[chosen - 1])
    chosen = choose_crops(colors, LIGHTING_SHARE)
    colors[chosen] = add_lighting(colors[chosen], sines[chosen], heights[chosen])
    colors = jitter_colors(colors)
    chosen = choose_crops(colors, NOISE_SHARE)
    colors[chosen] += torch.randn_like(colors[chosen]) * draw_uniform(colors[chosen], 0, 0.02)
    chosen = choose_crops(colors, JPEG_SHARE)
    colors[chosen] = add_jpeg_damage(colors[chosen])
    return colors.clamp(0, 1), sines
