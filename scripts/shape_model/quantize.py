"""Converts a checkpoint to the weights file that src/planner/learned/weights.rs reads, and scores both."""

import argparse
import struct
from dataclasses import dataclass
from pathlib import Path

import torch
from materials import format_score, load_materials
from network import MAX_ACTIVATION, Layer, Network, compute_features, merge_levels, run_layers
from torch import Tensor

MAGIC, FORMAT_VERSION = b"NSWT", 1
# The largest activation code and weight code. Two products then fit 16 bits, as the SIMD instructions require.
MAX_CODE = 127
ACTIVATION_STEP = MAX_ACTIVATION / MAX_CODE
# The fraction bits of a hidden layer's scaled sum, in activation codes, and of the network's outputs.
SUM_BITS, OUTPUT_BITS = 16, 20


@dataclass
class IntegerLayer:
    """Computes `sum × multiplier + bias`. Integers are held in 64-bit floats, which are exact at these magnitudes."""

    layer: Layer
    weights: Tensor
    multipliers: Tensor
    biases: Tensor

    def __call__(self, codes: Tensor) -> Tensor:
        sums = self.layer.convolve(codes, self.weights) * self.multipliers.view(-1, 1, 1) + self.biases.view(-1, 1, 1)
        return sums / 2**OUTPUT_BITS if self.layer.norm is None else (sums / 2**SUM_BITS).floor().clamp(0, MAX_CODE)

    def to_bytes(self) -> bytes:
        """A header, then per output channel its weights by row, column and input channel, multiplier and bias."""
        output_count, input_count, kernel_size, _ = self.weights.shape
        parts = [struct.pack("<4I", input_count, output_count, kernel_size, self.layer.stride)]
        for weights, multiplier, bias in zip(self.weights, self.multipliers, self.biases, strict=True):
            parts.append(weights.permute(1, 2, 0).to(torch.int8).numpy().tobytes())
            parts.append(struct.pack("<2i", int(multiplier), int(bias)))
        return b"".join(parts)


def quantize_layer(layer: Layer) -> IntegerLayer:
    """Folds the batch normalisation into the weights. Each channel's weight step is its integer multiplier."""
    weights = layer.weight.double()
    if (norm := layer.norm) is None:
        weights, biases = weights * ACTIVATION_STEP * 2**OUTPUT_BITS, weights.new_zeros(len(weights))
    else:
        assert norm.running_mean is not None and norm.running_var is not None
        gains = norm.weight * (norm.running_var + norm.eps).rsqrt()
        weights = weights * gains.view(-1, 1, 1, 1) * 2**SUM_BITS
        # Half a code turns the shift into rounding.
        biases = (((norm.bias - gains * norm.running_mean).double() / ACTIVATION_STEP + 0.5) * 2**SUM_BITS).round()
    multipliers = (weights.abs().amax((1, 2, 3)) / MAX_CODE).ceil().clamp(min=1)
    codes = (weights / multipliers.view(-1, 1, 1, 1)).round()
    bound = (codes.abs().sum((1, 2, 3)) * MAX_CODE * multipliers + biases.abs()).max()
    if not bound < 2**31:
        raise SystemExit(f"a layer's sum can reach {bound:.3g}, which overflows 32 bits; increase --weight-decay")
    return IntegerLayer(layer, codes, multipliers, biases)


def merge_codes(fine: Tensor, coarse: Tensor) -> Tensor:
    merged = merge_levels(fine * ACTIVATION_STEP, coarse * ACTIVATION_STEP, wraps=True) / ACTIVATION_STEP
    return (merged + 0.5 + 1e-6).floor()


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path, help="the directory of pairs whose validation materials are scored")
    parser.add_argument("checkpoint", type=Path, help="the output of train.py")
    parser.add_argument("weights", type=Path, help="the file to write")
    arguments = parser.parse_args()
    network = Network().eval()
    network.load_state_dict(torch.load(arguments.checkpoint, map_location="cpu"))
    layers = [quantize_layer(layer) for layer in network.layers]
    header = MAGIC + struct.pack("<I", FORMAT_VERSION)
    arguments.weights.write_bytes(header + b"".join(layer.to_bytes() for layer in layers))

    _, validation = load_materials(arguments.materials)
    features = compute_features(validation[:, :3], wraps=True).split(1)
    print(f"float: {format_score(torch.cat([network(image) for image in features]), validation)}", flush=True)
    outputs = [run_layers((image.double() / ACTIVATION_STEP).round(), list(layers), merge_codes) for image in features]
    print(f"integer: {format_score(torch.cat(outputs).float(), validation)}")


if __name__ == "__main__":
    main()
