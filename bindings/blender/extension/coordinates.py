"""How a texture lies on the surface."""

import math

import numpy as np
from bpy.types import Material, Node, Object


class TextureCoordinates:
    """The coordinates of an Image Texture node, or the active UV map if there is no node."""

    def __init__(self, texture: Node | None) -> None:
        # Empty for the active UV map.
        self.uv_map = ""
        self.is_uv = texture is None or texture.projection == "FLAT"
        # Whether the coordinates span the object's bounding box.
        self.is_generated = False
        # Whether the image's axes are the UV map's, as a tangent-space normal map requires.
        self.is_tangent_aligned = self.is_uv
        # Repetitions of the image per unit of the coordinates, as the mean of both axes.
        self.repeat_count = 1.0
        socket = texture and texture.inputs["Vector"]
        # The links of a cycle are invalid.
        while socket and socket.is_linked and socket.links[0].is_valid:
            link, socket = socket.links[0], None
            node = link.from_node
            if node.type == "REROUTE":
                socket = node.inputs[0]
            elif node.type == "MAPPING":
                self.apply_mapping(node)
                socket = node.inputs["Vector"]
            elif node.type == "UVMAP":
                self.uv_map = node.uv_map
            elif node.type != "TEX_COORD" or link.from_socket.identifier != "UV":
                self.is_uv = self.is_tangent_aligned = False
                self.is_generated = link.from_socket.identifier == "Generated"

    def apply_mapping(self, mapping: Node) -> None:
        rotation, scale = mapping.inputs["Rotation"], mapping.inputs["Scale"]
        scale_x, scale_y, _ = scale.default_value
        if rotation.is_linked or any(rotation.default_value) or min(scale_x, scale_y) < 0:
            self.is_tangent_aligned = False
        mean_scale = math.sqrt(abs(scale_x * scale_y)) or 1.0
        self.repeat_count *= 1 / mean_scale if mapping.vector_type == "TEXTURE" else mean_scale

    def measure_image_size(self, owner: Object | None, material: Material) -> float:
        """Returns the square root of the area that the image covers, in object units."""
        unit_size = None
        if owner and owner.type == "MESH":
            if self.is_uv:
                unit_size = measure_uv_unit(owner, material, self.uv_map)
            elif self.is_generated:
                _, width, length = sorted(np.ptp(np.array(owner.bound_box), axis=0))
                unit_size = math.sqrt(width * length)
        return (unit_size or 1.0) / self.repeat_count


def measure_uv_unit(owner: Object, material: Material, uv_map: str) -> float | None:
    """Returns the mean length of one UV unit on the faces that have `material`, or None if they have no UV area."""
    # Edit mode hides the UVs of the mesh itself.
    mesh = owner.to_mesh() if owner.mode == "EDIT" else owner.data
    layer = mesh.uv_layers.get(uv_map) or next((layer for layer in mesh.uv_layers if layer.active_render), None)
    if layer is None:
        return None
    triangles = mesh.loop_triangles
    loops, slots = np.empty(3 * len(triangles), np.int32), np.empty(len(triangles), np.int32)
    areas, uvs = np.empty(len(triangles), np.float32), np.empty(2 * len(mesh.loops), np.float32)
    triangles.foreach_get("loops", loops)
    triangles.foreach_get("material_index", slots)
    triangles.foreach_get("area", areas)
    layer.uv.foreach_get("vector", uvs)
    is_used = np.isin(slots, [slot.slot_index for slot in owner.material_slots if slot.material == material])
    corners = uvs.reshape(-1, 2)[loops.reshape(-1, 3)[is_used]]
    uv_area = float(np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum()) / 2
    return math.sqrt(float(areas[is_used].sum()) / uv_area) if uv_area > 0 else None
