"""The settings that each material stores, as `material.normalsmith`."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty

# The key of each map in the library, and its label.
MAP_LABELS = {"normal": "Normal", "height": "Height", "roughness": "Roughness", "ao": "Occlusion"}


class NormalsmithSettings(bpy.types.PropertyGroup):
    image: PointerProperty(
        type=bpy.types.Image,
        name="Image",
        description="A photo, a height map or a normal map. If empty, it is taken from the material's nodes",
    )
    style: EnumProperty(
        name="Style",
        description="How a picture becomes a surface",
        items=[
            ("auto", "Automatic", "Detect the style from the image"),
            ("height", "Height Map", "Brightness is height"),
            ("photo", "Photo", "Predict the relief of a photographed surface"),
            ("sprite", "Sprite", "Round the outline of a shape on a transparent background"),
            ("pixel-art", "Pixel Art", "Keep each pixel sharp"),
        ],
    )
    strength: FloatProperty(
        name="Strength", description="Multiplier for the slopes", default=1.0, min=0.0, max=100.0, soft_max=10.0
    )
    invert: BoolProperty(name="Invert", description="Treat dark as high")
    maps: EnumProperty(
        name="Maps",
        description="The maps to generate",
        items=[(key, label, "") for key, label in MAP_LABELS.items()],
        default=set(MAP_LABELS),
        options={"ENUM_FLAG"},
    )
    use_16_bits: BoolProperty(
        name="16 Bits", description="Store 16 bits per channel, which Blender holds in four times the memory"
    )
    replace_links: BoolProperty(
        name="Replace Links",
        description="Also connect inputs that other nodes are linked to. Those nodes stay in the material",
    )
