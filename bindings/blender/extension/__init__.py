"""Generates a material's normal, height, roughness and occlusion maps from one image."""

import bpy

from .operators import NORMALSMITH_OT_generate_maps, NORMALSMITH_OT_import_material
from .panels import NORMALSMITH_PT_material, NORMALSMITH_PT_shader_editor
from .settings import NormalsmithSettings

CLASSES = (
    NormalsmithSettings,
    NORMALSMITH_OT_generate_maps,
    NORMALSMITH_OT_import_material,
    NORMALSMITH_PT_material,
    NORMALSMITH_PT_shader_editor,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Material.normalsmith = bpy.props.PointerProperty(type=NormalsmithSettings)


def unregister() -> None:
    del bpy.types.Material.normalsmith
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
