"""Converts Blender's images to the library's inputs, and encoded maps to packed images."""

import hashlib
import os

import bpy
import numpy as np
from numpy.typing import NDArray

import normalsmith

# The custom property of a generated image: the hash of the file that was packed.
HASH_PROPERTY = "normalsmith_hash"

Source = str | bytes | NDArray[np.generic]


def load_source(image: bpy.types.Image) -> tuple[Source, str]:
    """Returns the image's stored values, without color management, and its kind: `normal`, `height` or `color`."""
    if image.source not in {"FILE", "GENERATED"}:
        source_name = image.bl_rna.properties["source"].enum_items[image.source].name
        raise ValueError(f'image "{image.name}" has the source "{source_name}"; expected a single image')
    # The file has exact 16-bit codes, and metadata and a name that identify a normal map's convention.
    if image.source == "FILE" and not image.is_dirty:
        path = bpy.path.abspath(image.filepath_raw, library=image.library)
        file = image.packed_file.data if image.packed_file else os.path.normpath(path)
        try:
            return file, normalsmith.inspect(file, no_auto_orient=True)["kind"]
        except (OSError, ValueError):
            # Blender reads further formats, and keeps the pixels of a file that was deleted.
            if not image.size[0]:
                raise
    pixels = read_pixels(image)
    return pixels, normalsmith.inspect(pixels)["kind"]


def read_pixels(image: bpy.types.Image) -> NDArray[np.generic]:
    """Returns the values that saving the image would store, top row first."""
    width, height = image.size
    values = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(values)
    pixels = values.reshape(height, width, image.channels)[::-1]
    if not image.is_float:
        return np.asarray(np.rint(pixels * 255), np.uint8)
    # A float buffer is premultiplied and scene linear, unless it holds data.
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if alpha.size and not image.colorspace_settings.is_data and image.alpha_mode in {"STRAIGHT", "PREMUL"}:
        np.divide(color, alpha, out=color, where=alpha > 0)
    if image.colorspace_settings.name == "sRGB":
        color[:] = np.where(color > 0.0031308, 1.055 * np.abs(color) ** (1 / 2.4) - 0.055, 12.92 * color)
    return pixels


def pack_file(image: bpy.types.Image, png: bytes) -> None:
    """Makes `png` the content of `image`, and stores it in the .blend. It unpacks to a file of the image's name."""
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.png"
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    image[HASH_PROPERTY] = hashlib.sha256(png).hexdigest()


def release_image(image: bpy.types.Image) -> None:
    """Removes an unused image if it is an unedited generated map, and otherwise keeps it in the .blend."""
    if image.users:
        return
    is_packed = image.packed_file is not None and not image.is_dirty
    if is_packed and image.get(HASH_PROPERTY) == hashlib.sha256(image.packed_file.data).hexdigest():
        bpy.data.images.remove(image)
    else:
        image.use_fake_user = True
