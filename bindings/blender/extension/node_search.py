"""Finds nodes in a material: its shader and its source image."""

from collections.abc import Iterator

import bpy
from bpy.types import Material, Node, NodeSocket

# The custom property of an added node, which names its function in the material.
ROLE_PROPERTY = "normalsmith_role"


def iter_upstream_nodes(*sockets: NodeSocket) -> Iterator[Node]:
    """Yields the nodes that the input sockets depend on, nearest first."""
    pending, visited = list(sockets), set()
    for socket in pending:
        for link in socket.links:
            if link.from_node not in visited:
                visited.add(link.from_node)
                pending.extend(link.from_node.inputs)
                yield link.from_node


def find_shader(material: Material) -> tuple[Node, Node] | None:
    """Returns the Material Output, and the Principled BSDF that feeds it: the active one, or else the nearest."""
    tree = material.node_tree
    output = tree and (tree.get_output_node("ALL") or tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    if not output:
        return None
    shaders = [node for node in iter_upstream_nodes(output.inputs["Surface"]) if node.type == "BSDF_PRINCIPLED"]
    if not shaders:
        return None
    return output, tree.nodes.active if tree.nodes.active in shaders else shaders[0]


def find_source(material: Material) -> tuple[bpy.types.Image | None, Node | None]:
    """Returns the image to generate from, and the Image Texture node that maps it onto the surface, if any.

    Without an image in the settings, it is that of the displacement, the normals or the base color, in that order,
    or else the material's only image.
    """
    chosen_image, nodes = material.normalsmith.image, find_shader(material)
    if nodes is None:
        return chosen_image, None
    output, shader = nodes
    textures = [
        node
        for node in material.node_tree.nodes
        if node.type == "TEX_IMAGE" and node.image and ROLE_PROPERTY not in node
    ]
    sockets = (output.inputs["Displacement"], shader.inputs["Normal"], shader.inputs["Base Color"])
    linked = [node for socket in sockets for node in iter_upstream_nodes(socket) if node in textures]
    if chosen_image:
        matches = [node for node in linked + textures if node.image == chosen_image]
        return chosen_image, next(iter(matches + linked), None)
    if not linked and len(textures) == 1:
        # A roughness or emission texture does not describe the surface.
        linked = [node for node in textures if not any(socket.is_linked for socket in node.outputs)]
    return (linked[0].image, linked[0]) if linked else (None, None)
