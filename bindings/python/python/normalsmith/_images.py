"""Converts arrays, Pillow images, paths and file contents to the inputs of the native module."""

import io
import os
import sys
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray


class SupportsArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


class SupportsArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


StrPath: TypeAlias = str | os.PathLike[str]
ImageLike: TypeAlias = SupportsArray | SupportsArrayInterface | StrPath | bytes | bytearray | memoryview | BinaryIO

# The sample type for each kind and size of dtype. 64-bit and unsigned 32-bit integers do not tell their white level.
SAMPLE_TYPES: dict[str, np.dtype[Any]] = {
    "b1": np.dtype(np.uint8),
    "u1": np.dtype(np.uint8),
    "u2": np.dtype(np.uint16),
    "i1": np.dtype(np.int16),
    "i2": np.dtype(np.int16),
    "i4": np.dtype(np.float32),
    "f2": np.dtype(np.float32),
    "f4": np.dtype(np.float32),
    "f8": np.dtype(np.float32),
}
NATIVE_TYPES = frozenset(SAMPLE_TYPES.values())
# Larger magnitudes are holes.
MAX_HEIGHT = 1e30
EXIF_ORIENTATION_TAG = 0x0112


@dataclass(slots=True)
class Samples:
    """An image in memory. `buffer` is contiguous, and a row starts every `row_stride` samples."""

    buffer: NDArray[Any]
    width: int
    height: int
    channel_count: int
    row_stride: int
    # Used in messages. Like a file's name, it may tell a normal map's convention.
    name: str
    # The offset that was subtracted from the heights.
    datum: float = 0.0
    # A flag per texel, in row-major order.
    holes: NDArray[Any] | None = None
    exif_orientation: int = 1
    # Whether two channels are known to be grey and alpha. Otherwise they may be the x and y of a normal map.
    has_alpha: bool = False


def convert_image(image: object, name: str, max_pixels: int) -> Samples | str | bytes:
    """Returns samples, a path or a file's content. `name` is the parameter that `image` was passed as."""
    if type(image) is np.ndarray:
        return convert_array(image, name, max_pixels)
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    if isinstance(image, bytes | bytearray) or (isinstance(image, memoryview) and image.ndim == 1):
        return bytes(image)
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(image, pillow.Image):
        return convert_pillow_image(image, name, max_pixels)
    if isinstance(image, io.BufferedIOBase):
        return image.read()
    if not (hasattr(image, "__array__") or hasattr(image, "__array_interface__") or isinstance(image, memoryview)):
        raise TypeError(f"{name}: expected an array, a Pillow image, a path or bytes, got {type(image).__name__}")
    return convert_array(np.asanyarray(image), name, max_pixels)


def convert_array(array: NDArray[Any], name: str, max_pixels: int) -> Samples:
    """Copies only if the samples need another type, or a row is not contiguous, or the rows do not ascend."""
    shape = array.shape
    height, width, channel_count = shape if len(shape) == 3 else (*shape, 1) if len(shape) == 2 else (0, 0, 0)
    if not (height and width and 1 <= channel_count <= 4):
        expected = "(height, width) or (height, width, channels), with 1 to 4 channels and at least one pixel"
        raise ValueError(f"{name}: invalid shape {shape}; expected {expected}")
    if height * width > max_pixels:
        raise ValueError(f"{name}: image size {width}x{height} exceeds the max_pixels limit of {max_pixels}")
    samples = Samples(array, width, height, channel_count, width * channel_count, name)
    if type(array) is not np.ndarray:
        if np.ma.is_masked(array):
            samples.holes = np.ma.getmaskarray(array).reshape(height, width, channel_count).any(axis=2).flatten()
        array = np.asarray(array)
    if array.dtype not in NATIVE_TYPES:
        array, samples.datum = convert_sample_type(array, samples)
    if not ((flags := array.flags).c_contiguous and flags.aligned):
        if flags.aligned and array[0].flags.c_contiguous and array.strides[0] > array[0].nbytes:
            samples.row_stride = array.strides[0] // array.itemsize
            length = samples.row_stride * (height - 1) + width * channel_count
            array = as_strided(array, (length,), (array.itemsize,), writeable=False)
        else:
            array = array.copy()
    samples.buffer = array
    return samples


def convert_sample_type(array: NDArray[Any], samples: Samples) -> tuple[NDArray[Any], float]:
    """Returns the array in a sample type of the library, and the datum that was subtracted from it."""
    sample_type = SAMPLE_TYPES.get(f"{array.dtype.kind}{array.itemsize}")
    if sample_type is None:
        raise TypeError(
            f"{samples.name}: unsupported dtype {array.dtype}; convert it to uint8 or uint16 for codes from black to "
            "white, or to int16, int32, float32 or float64 for heights in their own units"
        )
    if array.dtype.kind == "b":
        return array * np.uint8(255), 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(sample_type, order="C")
        if samples.channel_count == 1 and not np.can_cast(array.dtype, sample_type):
            is_valid = np.abs(converted) <= MAX_HEIGHT
            if samples.holes is not None:
                is_valid &= ~samples.holes.reshape(array.shape)
            low = float(array.min(where=is_valid, initial=array.flat[is_valid.argmax()]))
            high = float(array.max(where=is_valid, initial=low))
            # As in a TIFF file, float32 must resolve 24 bits of the range, however far that is from 0.
            if max(abs(low), abs(high)) > 2 * (high - low) and (converted != array).any(where=is_valid):
                return (array - low).astype(sample_type, order="C"), low
    return converted, 0.0


def convert_pillow_image(image: Any, name: str, max_pixels: int) -> Samples:
    """Gives the samples that the library decodes from the image's file."""
    file_name, file_format = getattr(image, "filename", None), image.format
    if image.width * image.height > max_pixels:
        raise ValueError(
            f"{name}: image size {image.width}x{image.height} exceeds the max_pixels limit of {max_pixels}"
        )
    # Loading a TIFF applies its orientation, and removes the tag.
    image.load()
    orientation, has_alpha = image.getexif().get(EXIF_ORIENTATION_TAG), image.has_transparency_data
    if image.mode == "F" or image.mode.startswith("I"):
        array = np.asarray(image)
        # Pillow opens these 16-bit files as 32-bit integers.
        if image.mode == "I" and file_format in {"PNG", "PPM"}:
            array = array.astype(np.uint16)
        if has_alpha:
            array = np.ma.masked_equal(array, image.info["transparency"])
    else:
        mode = ("L" if image.mode in {"1", "L", "LA", "La"} else "RGB") + ("A" if has_alpha else "")
        array = np.asarray(image if image.mode == mode else image.convert(mode))
        if image.mode == "P" and not has_alpha and (array == array[..., :1]).all():
            array = array[..., 0]
    samples = convert_array(array, os.fsdecode(file_name) if file_name else name, max_pixels)
    samples.has_alpha = has_alpha
    samples.exif_orientation = orientation if orientation in range(1, 9) else 1
    return samples
