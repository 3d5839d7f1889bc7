"""The operators: generate the maps of a material, and create a material from an image file."""

import os

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Material, Object, Operator

from .generation import generate_material_maps
from .images import load_source


def get_material(context: Context) -> Material | None:
    """Returns the material that the editor shows, or else the active object's."""
    material = getattr(context, "material", None) or (context.object and context.object.active_material)
    return None if not material or material.is_grease_pencil else material


def generate_and_report(operator: Operator, material: Material, owner: Object | None) -> set[str]:
    try:
        connected, skipped = generate_material_maps(material, owner)
    except (MemoryError, OSError, RuntimeError, ValueError) as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    message = f"Connected {', '.join(connected)}"
    if skipped:
        operator.report({"WARNING"}, f"{message}. Kept the links of {', '.join(skipped)}: see Replace Links")
    else:
        operator.report({"INFO"}, message)
    return {"FINISHED"}


class NORMALSMITH_OT_generate_maps(Operator):
    """Generate the selected maps, and connect them to the material's Principled BSDF"""

    bl_idname = "normalsmith.generate_maps"
    bl_label = "Generate Maps"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        material = get_material(context)
        cls.poll_message_set("The active material is missing, or is linked from a library")
        return material is not None and not material.library and not material.override_library

    def execute(self, context: Context) -> set[str]:
        return generate_and_report(self, get_material(context), context.object)


class NORMALSMITH_OT_import_material(Operator):
    """Create a material with all maps from a photo, a height map or a normal map, and assign it to the active slot"""

    bl_idname = "normalsmith.import_material"
    bl_label = "New Material from Image"
    bl_options = {"REGISTER", "UNDO"}

    filepath: StringProperty(name="File Path", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        owner = context.object
        cls.poll_message_set("The active object is not an editable surface")
        is_surface = owner is not None and owner.type in {"MESH", "CURVE", "SURFACE", "FONT", "META"}
        return is_surface and not owner.library and not owner.data.library

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        owner = context.object
        try:
            image = bpy.data.images.load(self.filepath, check_existing=True)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        material = bpy.data.materials.new(os.path.splitext(image.name)[0])
        if material.node_tree is None:
            material.use_nodes = True
        material.normalsmith.image = image
        previous_material, slot_count = owner.active_material, len(owner.material_slots)
        owner.active_material = material
        try:
            if load_source(image)[1] == "color":
                connect_base_color(material, image)
            result = generate_and_report(self, material, owner)
        except (OSError, ValueError) as error:
            self.report({"ERROR"}, str(error))
            result = {"CANCELLED"}
        if result == {"CANCELLED"}:
            owner.active_material = previous_material
            if slot_count == 0:
                owner.data.materials.clear()
            bpy.data.materials.remove(material)
            if not image.users:
                bpy.data.images.remove(image)
        elif previous_material and not previous_material.users:
            # Blender would drop it when the file is saved.
            previous_material.use_fake_user = True
        return result


def connect_base_color(material: Material, image: bpy.types.Image) -> None:
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.location = image, (shader.location.x - 640, shader.location.y)
    material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
