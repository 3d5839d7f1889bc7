"""Creates images and materials, and reads them back."""

import os
import struct
import zlib

import bpy
import numpy as np

SIDE = 64


def create_dome(dtype=np.uint8):
    """A dome whose centre is above and to the left of the image's, so that a flipped image shows."""
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    heights = np.sqrt(np.maximum(0, 1 - ((x - 28) ** 2 + (y - 24) ** 2) / 18**2))
    return np.rint(heights * np.iinfo(dtype).max).astype(dtype)


def write_png(name, array):
    """Returns the file's absolute path."""

    def encode_chunk(tag, data):
        return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))

    color_type = 0 if array.ndim == 2 else {3: 2, 4: 6}[array.shape[2]]
    header = struct.pack(">IIBBBBB", array.shape[1], array.shape[0], 8 * array.itemsize, color_type, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(array.dtype.newbyteorder(">")).tobytes() for row in array)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    with open(name, "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n" + b"".join(encode_chunk(*chunk) for chunk in chunks))
    return os.path.abspath(name)


def create_material(array=None, socket="Base Color"):
    """Gives the active object a material, with `array` as the texture of the shader's input `socket`."""
    material = bpy.context.object.active_material = bpy.data.materials.new("Wall")
    if material.node_tree is None:
        material.use_nodes = True
    if array is not None:
        texture = material.node_tree.nodes.new("ShaderNodeTexImage")
        texture.name, texture.image = "Source", bpy.data.images.load(write_png("source.png", array))
        material.node_tree.links.new(texture.outputs["Color"], get_input(socket))
    return material


def get_input(name):
    nodes = bpy.context.object.active_material.node_tree.nodes
    return nodes["Material Output" if name == "Displacement" else "Principled BSDF"].inputs[name]


def get_linked_node(socket):
    return socket.links[0].from_node


def get_map_images():
    """The image that reaches each input of the active material, by map."""
    sockets = {
        "normal": get_linked_node(get_input("Normal")).inputs["Color"],
        "height": get_linked_node(get_input("Displacement")).inputs["Height"],
        "roughness": get_input("Roughness"),
        "ao": get_linked_node(get_input("Base Color")).inputs["Color2"],
    }
    return {name: get_linked_node(socket).image for name, socket in sockets.items()}


def read_pixels(image):
    """RGB floats, top row first."""
    width, height = image.size
    return np.array(image.pixels[:]).reshape(height, width, 4)[::-1, :, :3]
