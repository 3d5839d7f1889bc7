"""Adds the nodes that connect generated maps to a Principled BSDF, or updates those of an earlier run."""

from bpy.types import Image, Material, Node, NodeSocket

from .coordinates import TextureCoordinates
from .node_search import ROLE_PROPERTY, iter_upstream_nodes
from .settings import MAP_LABELS

# The spacing of added nodes, in the units of the node editor.
COLUMN_WIDTH, ROW_HEIGHT = 320, 300
# For each node between a texture and its target: the identifiers of the texture's input and of the output.
ADAPTER_SOCKETS = {
    "ShaderNodeNormalMap": ("Color", "Normal"),
    "ShaderNodeBump": ("Height", "Normal"),
    "ShaderNodeDisplacement": ("Height", "Displacement"),
    "ShaderNodeMixRGB": ("Color2", "Color"),
}


class MaterialWiring:
    """The inputs of one shader and its Material Output. `source` is the Image Texture node that the maps follow."""

    def __init__(self, material: Material, output: Node, shader: Node, source: Node | None) -> None:
        self.material, self.tree, self.shader, self.source = material, material.node_tree, shader, source
        self.coordinates = TextureCoordinates(source)
        self.targets = {
            "normal": shader.inputs["Normal"],
            "height": output.inputs["Displacement"],
            "roughness": shader.inputs["Roughness"],
            "ao": shader.inputs["Base Color"],
        }
        # Added nodes go below all others.
        self.top = min(node.location.y for node in self.tree.nodes) - 1.5 * ROW_HEIGHT

    def has_foreign_link(self, map_name: str) -> bool:
        """Whether connecting the map would remove a link. Occlusion is inserted into the link of the base color."""
        return map_name != "ao" and self.targets[map_name].is_linked and not self.find_node(map_name, "texture")

    def get_stored_map(self, map_name: str) -> str:
        """Returns the map that the texture holds. Where a normal map would be lit wrongly, a Bump node reads heights."""
        return "height" if map_name == "normal" and not self.coordinates.is_tangent_aligned else map_name

    def connect_map(self, map_name: str, image: Image, depth: float) -> Image | None:
        """Returns the image that it replaces. `depth` is the height of white above black, in object units."""
        adapter_type = {
            "normal": "ShaderNodeNormalMap" if self.coordinates.is_tangent_aligned else "ShaderNodeBump",
            "height": "ShaderNodeDisplacement",
            "ao": "ShaderNodeMixRGB",
        }.get(map_name)
        texture, adapter = self.find_node(map_name, "texture"), self.find_node(map_name, "adapter")
        is_new = texture is None
        texture = texture or self.add_node("ShaderNodeTexImage", map_name, "texture")
        if adapter_type is None:
            if is_new:
                self.tree.links.new(texture.outputs["Color"], self.targets[map_name])
        elif is_new or (adapter and adapter.bl_idname != adapter_type):
            if not adapter or adapter.bl_idname != adapter_type:
                adapter = self.add_adapter(adapter_type, map_name, adapter)
            self.tree.links.new(texture.outputs["Color"], adapter.inputs[ADAPTER_SOCKETS[adapter_type][0]])
        if adapter:
            self.configure_adapter(adapter, depth)
        self.copy_source_mapping(texture)
        previous_image, texture.image = texture.image, image
        return previous_image

    def find_node(self, map_name: str, role: str) -> Node | None:
        """Returns the node of an earlier run that still feeds the map's target, directly or through other nodes."""
        nodes = iter_upstream_nodes(self.targets[map_name])
        return next((node for node in nodes if node.get(ROLE_PROPERTY) == f"{map_name} {role}"), None)

    def add_node(self, node_type: str, map_name: str, role: str) -> Node:
        node = self.tree.nodes.new(node_type)
        node[ROLE_PROPERTY] = f"{map_name} {role}"
        node.select = False
        if role == "texture":
            node.label = MAP_LABELS[map_name]
        column, row = (2 if role == "texture" else 1), list(MAP_LABELS).index(map_name)
        node.location = (self.shader.location.x - column * COLUMN_WIDTH, self.top - row * ROW_HEIGHT)
        return node

    def add_adapter(self, node_type: str, map_name: str, previous: Node | None) -> Node:
        """Adds an adapter in place of `previous`, or else directly before the map's target."""
        adapter, target = self.add_node(node_type, map_name, "adapter"), self.targets[map_name]
        if map_name == "ao":
            adapter.blend_type, adapter.inputs[0].default_value = "MULTIPLY", 1.0
            adapter.inputs["Color1"].default_value = target.default_value
            for link in target.links:
                self.tree.links.new(link.from_socket, adapter.inputs["Color1"])
        for socket in [link.to_socket for link in previous.outputs[0].links] if previous else [target]:
            self.tree.links.new(adapter.outputs[ADAPTER_SOCKETS[node_type][1]], socket)
        if previous:
            adapter.location = previous.location
            self.tree.nodes.remove(previous)
        return adapter

    def configure_adapter(self, adapter: Node, depth: float) -> None:
        if adapter.type == "NORMAL_MAP":
            adapter.uv_map = self.coordinates.uv_map
        elif adapter.type == "BUMP":
            adapter.inputs["Distance"].default_value = depth
        elif adapter.type == "DISPLACEMENT":
            scale = adapter.inputs["Scale"]
            scale.driver_remove("default_value")
            scale.default_value = depth
            if self.targets["normal"].is_linked:
                self.disable_unless_displacing(scale)

    def disable_unless_displacing(self, scale: NodeSocket) -> None:
        """Drives `scale` to 0 while the displacement is Bump Only, whose slopes EEVEE would add to the normal map's."""
        depth, driver = scale.default_value, scale.driver_add("default_value").driver
        variable = driver.variables.new()
        variable.name, target = "is_displacing", variable.targets[0]
        target.id_type, target.id, target.data_path = "MATERIAL", self.material, "displacement_method"
        driver.expression = f"{depth:.6g} if is_displacing else 0"

    def copy_source_mapping(self, texture: Node) -> None:
        if self.source:
            for attribute in ("interpolation", "extension", "projection", "projection_blend"):
                setattr(texture, attribute, getattr(self.source, attribute))
            for link in self.source.inputs["Vector"].links:
                self.tree.links.new(link.from_socket, texture.inputs["Vector"])
