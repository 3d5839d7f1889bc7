"""Renders a flat plane with the maps of a dome, and compares it with a real dome under the same light."""

import math
import os

import bpy
import numpy as np
import pytest
from support import SIDE, create_dome, create_material, get_input, read_pixels

# The default strength, in units of the plane.
DOME_HEIGHT = 6 * 2 / SIDE


def render(azimuth_degrees, engine="CYCLES"):
    """The linear brightness from above, top row first. Azimuth 0 is light from the right, and 90 from the top."""
    scene = bpy.context.scene
    camera, sun = bpy.data.cameras.new("Camera"), bpy.data.lights.new("Sun", "SUN")
    camera.type, camera.ortho_scale, sun.energy, sun.use_shadow = "ORTHO", 2, 3, False
    objects = [bpy.data.objects.new(data.name, data) for data in (camera, sun)]
    objects[0].location.z, objects[1].rotation_euler = 5, (0, math.radians(45), math.radians(azimuth_degrees))
    for added in objects:
        scene.collection.objects.link(added)
    scene.camera, scene.render.engine = objects[0], engine
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 16, False, 0
    scene.eevee.taa_render_samples = 4
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", os.path.abspath("render.exr")
    bpy.ops.render.render(write_still=True)
    for added in objects:
        bpy.data.objects.remove(added)
    return read_pixels(bpy.data.images.load(scene.render.filepath)).mean(axis=2)


def render_mesh(heights, azimuth_degrees):
    """Replaces the plane with a mesh that has `heights`."""
    bpy.data.objects.remove(bpy.context.object)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SIDE - 1, y_subdivisions=SIDE - 1, size=2 - 2 / SIDE)
    for vertex, height in zip(bpy.context.object.data.vertices, heights[::-1].ravel(), strict=True):
        vertex.co.z = height / 255 * DOME_HEIGHT
    bpy.ops.object.shade_smooth()
    create_material()
    return render(azimuth_degrees)


def create_dome_material():
    """The source is not the base color, so that only the normals vary the brightness."""
    material = create_material(create_dome())
    material.node_tree.links.remove(get_input("Base Color").links[0])
    material.normalsmith.maps = {"normal", "height", "roughness"}
    return material


def assert_same_shading(actual, expected, heights):
    is_interior = heights > 140
    actual, expected = (image[is_interior] - image[is_interior].mean() for image in (actual, expected))
    assert np.corrcoef(actual, expected)[0, 1] > 0.98
    assert actual.std() / expected.std() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("azimuth_degrees", [0, 90, 225])
def test_dome_is_lit_as_a_real_dome(azimuth_degrees):
    create_dome_material()
    bpy.ops.normalsmith.generate_maps()
    image = render(azimuth_degrees)
    x, y = round(12 * math.cos(math.radians(azimuth_degrees))), round(12 * math.sin(math.radians(azimuth_degrees)))
    assert image[24 - y, 28 + x] > 1.3 * image[24 + y, 28 - x]
    assert_same_shading(image, render_mesh(create_dome(), azimuth_degrees), create_dome())


def test_dome_is_lit_as_a_real_dome_in_eevee():
    create_dome_material()
    bpy.ops.normalsmith.generate_maps()
    image = render(90, "BLENDER_EEVEE" if bpy.app.version >= (5,) else "BLENDER_EEVEE_NEXT")
    assert_same_shading(image, render_mesh(create_dome(), 90), create_dome())


def test_rotated_dome_is_lit_as_a_real_dome():
    tree = create_dome_material().node_tree
    bpy.ops.normalsmith.generate_maps()
    coordinates, mapping = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Rotation"].default_value[2] = math.pi
    tree.links.new(coordinates.outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], tree.nodes["Source"].inputs["Vector"])
    bpy.ops.normalsmith.generate_maps()
    rotated = create_dome()[::-1, ::-1]
    assert_same_shading(render(90), render_mesh(rotated, 90), rotated)


def test_displacement_raises_the_dome_once_it_is_enabled():
    material = create_dome_material()
    material.normalsmith.use_16_bits = True
    bpy.ops.normalsmith.generate_maps()
    material.displacement_method = "BOTH"
    get_input("Normal").id_data.links.remove(get_input("Normal").links[0])
    subdivision = bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type, subdivision.render_levels = "SIMPLE", 6
    bpy.ops.object.shade_smooth()
    assert_same_shading(render(90), render_mesh(create_dome(), 90), create_dome())


def test_occlusion_darkens_the_foot_of_the_dome():
    material = create_dome_material()
    material.normalsmith.maps = {"ao"}
    before = render(0)
    bpy.ops.normalsmith.generate_maps()
    ratio = render(0) / before
    assert ratio[24, 28] == pytest.approx(1, abs=0.03)
    assert ratio[24, 47] < 0.85
