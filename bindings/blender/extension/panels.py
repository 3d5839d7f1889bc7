"""The panel, in the material properties and in the sidebar of the shader editor."""

from bpy.types import Context, Panel, UILayout

from .node_search import find_source
from .operators import get_material


def draw_settings(layout: UILayout, context: Context) -> None:
    layout.operator("normalsmith.import_material", icon="FILE_IMAGE")
    material = get_material(context)
    if material is None:
        return
    settings = material.normalsmith
    layout.separator()
    layout.template_ID(settings, "image", open="image.open")
    if settings.image is None and (image := find_source(material)[0]):
        layout.label(text=f"Using {image.name}", icon="NODE_TEXTURE")
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for name in ("style", "strength", "invert", "use_16_bits", "replace_links"):
        column.prop(settings, name)
    layout.row(align=True).prop(settings, "maps")
    layout.operator("normalsmith.generate_maps", icon="NORMALS_FACE")


class NORMALSMITH_PT_material(Panel):
    bl_label = "Normalsmith"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "material"

    def draw(self, context: Context) -> None:
        draw_settings(self.layout, context)


class NORMALSMITH_PT_shader_editor(Panel):
    bl_label = "Normalsmith"
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Normalsmith"

    @classmethod
    def poll(cls, context: Context) -> bool:
        space = context.space_data
        return bool(space.tree_type == "ShaderNodeTree" and space.shader_type == "OBJECT")

    def draw(self, context: Context) -> None:
        draw_settings(self.layout, context)
