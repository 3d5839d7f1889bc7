"""The images and nodes that the operators create."""

import os
from unittest.mock import Mock

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import (
    SIDE,
    create_dome,
    create_material,
    get_input,
    get_linked_node,
    get_map_images,
    read_pixels,
    write_png,
)


def generate_expected(image, **options):
    # The extension's wheel is importable only after it is installed.
    import normalsmith

    maps = normalsmith.generate(image, maps="normal,height,roughness,ao", preset="blender", **options)
    return {name: np.atleast_3d(array / np.iinfo(array.dtype).max) for name, array in maps.items()}


def assert_maps_equal(expected, tolerance=1e-6):
    for name, image in get_map_images().items():
        assert image.colorspace_settings.name == "Non-Color"
        assert np.abs(read_pixels(image) - expected[name]).max() <= tolerance, name


def measure_depth():
    """The scale of the displacement, once it is enabled."""
    bpy.context.object.active_material.displacement_method = "BOTH"
    bpy.context.view_layer.update()
    return get_linked_node(get_input("Displacement")).inputs["Scale"].default_value


def count_contents(material):
    return len(material.node_tree.nodes), len(material.node_tree.links), sorted(bpy.data.images.keys())


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_maps_equal_library_and_survive_reopening(dtype):
    material = create_material(create_dome(dtype))
    material.normalsmith.use_16_bits = dtype == np.uint16
    get_input("Roughness").default_value = 0.25
    assert bpy.ops.normalsmith.generate_maps() == {"FINISHED"}
    assert get_linked_node(get_linked_node(get_input("Base Color")).inputs["Color1"]).name == "Source"
    assert material.node_tree.nodes["Source"].image.colorspace_settings.name == "sRGB"

    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("scene.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath("scene.blend"))
    assert_maps_equal(generate_expected(create_dome(dtype), bits=8 * dtype().itemsize, roughness_base=0.25))
    bpy.ops.file.unpack_all(method="WRITE_LOCAL")
    assert {f"Wall_{name}.png" for name in get_map_images()} <= set(os.listdir("textures"))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("state", ["packed", "deleted", "painted"])
def test_source_is_read_as_stored_in_any_state(dtype, state):
    dome = create_dome(dtype)
    image = create_material(dome).node_tree.nodes["Source"].image
    pixels = image.pixels[:]
    if state == "packed":
        image.pack()
    if state == "painted":
        image.pixels, dome = np.reshape(pixels, (SIDE, -1))[::-1].ravel(), dome[::-1]
    else:
        os.remove("source.png")
    bpy.ops.normalsmith.generate_maps()
    assert_maps_equal(generate_expected(dome), tolerance=1e-6 if dtype == np.uint8 else 1.01 / 255)


def test_float_heights_keep_their_units():
    heights = (create_dome(np.uint16) / 65535 * 3 - 1).astype(np.float32)
    image = bpy.data.images.new("Terrain", SIDE, SIDE, float_buffer=True)
    image.pixels = np.dstack([heights] * 3 + [np.ones_like(heights)])[::-1].ravel()
    create_material().normalsmith.image = image
    bpy.ops.normalsmith.generate_maps()
    assert_maps_equal(generate_expected(heights), tolerance=1.01 / 255)
    # 3 units at the default strength of 6 pixels, on a plane of 2 units.
    assert_allclose(measure_depth(), 18 * 2 / SIDE, rtol=0.01)


@pytest.mark.parametrize("style", ["height", "photo", "sprite", "pixel-art", "normal"])
def test_displacement_has_the_slopes_of_the_normals(style):
    dome = create_dome()
    source = np.dstack([dome, dome // 2, dome // 3, np.uint8(255) * (dome > 0)])
    if style == "normal":
        source, style = np.rint(generate_expected(dome)["normal"] * 255).astype(np.uint8), "auto"
    settings = create_material(source).normalsmith
    settings.style, settings.strength, settings.use_16_bits = style, 1.5, True
    bpy.ops.normalsmith.generate_maps()
    images, depth = get_map_images(), measure_depth()
    normals, heights = read_pixels(images["normal"]) * 2 - 1, read_pixels(images["height"])[..., 0] * depth
    expected, actual = -normals[..., 0] / normals[..., 2], np.gradient(heights, 2 / SIDE, axis=1)
    is_interior = dome > 140
    assert_allclose((actual * expected)[is_interior].sum() / (expected**2)[is_interior].sum(), 1, atol=0.15)


def test_second_run_updates_nodes_and_keeps_edited_maps():
    material = create_material(create_dome())
    bpy.ops.normalsmith.generate_maps()
    contents = count_contents(material)
    material.normalsmith.strength = 2
    bpy.ops.normalsmith.generate_maps()
    assert count_contents(material) == contents
    assert_maps_equal(generate_expected(create_dome(), scale=2))

    edited = get_map_images()["roughness"]
    edited.pixels[0] = 1
    bpy.ops.normalsmith.generate_maps()
    assert edited.use_fake_user
    assert get_map_images()["roughness"] != edited


def test_existing_links_are_replaced_only_on_request(capfd):
    material = create_material(create_dome())
    noise = material.node_tree.nodes.new("ShaderNodeTexNoise")
    material.node_tree.links.new(noise.outputs[0], get_input("Roughness"))
    bpy.ops.normalsmith.generate_maps()
    assert get_linked_node(get_input("Roughness")) == noise
    assert "Kept the links of Roughness" in "".join(capfd.readouterr())
    material.normalsmith.replace_links = True
    bpy.ops.normalsmith.generate_maps()
    assert_maps_equal(generate_expected(create_dome()))
    assert noise.name in material.node_tree.nodes


def test_maps_follow_the_mapping_of_the_source():
    tree = create_material(create_dome()).node_tree
    uv_map, mapping = tree.nodes.new("ShaderNodeUVMap"), tree.nodes.new("ShaderNodeMapping")
    uv_map.uv_map, mapping.inputs["Scale"].default_value = "UVMap", (4, 4, 4)
    tree.links.new(uv_map.outputs[0], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], tree.nodes["Source"].inputs["Vector"])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.normalsmith.generate_maps()
    assert len(mapping.outputs[0].links) == 5
    assert get_linked_node(get_input("Normal")).uv_map == "UVMap"
    assert_allclose(measure_depth(), 6 * 2 / SIDE / 4, rtol=1e-5)


def test_undo_restores_material():
    contents = count_contents(create_material(create_dome()))
    bpy.ops.ed.undo_push()
    bpy.ops.normalsmith.generate_maps("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert count_contents(bpy.data.materials["Wall"]) == contents
    bpy.ops.ed.redo()
    assert_maps_equal(generate_expected(create_dome()))


def test_import_connects_only_a_picture_as_base_color():
    dome = create_dome()
    for array, is_picture in ((dome, False), (np.dstack([dome, dome // 2, dome // 3]), True)):
        bpy.ops.normalsmith.import_material(filepath=write_png(f"{is_picture}.png", array))
        assert get_linked_node(get_input("Base Color")).inputs["Color1"].is_linked == is_picture
        assert read_pixels(get_map_images()["normal"]).std(axis=(0, 1)).min() > 0
    assert bpy.data.materials["False"].use_fake_user


@pytest.mark.parametrize("name", ["absent.png", "text.png"])
def test_failed_import_changes_nothing(name):
    with open("text.png", "w") as file:
        file.write("not an image")
    with pytest.raises(RuntimeError, match=name):
        bpy.ops.normalsmith.import_material(filepath=os.path.abspath(name))
    assert (len(bpy.context.object.material_slots), len(bpy.data.materials), len(bpy.data.images)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("break_material", "message"),
    [
        (lambda nodes: nodes.remove(nodes["Source"]), "choose an image"),
        (lambda nodes: nodes.remove(nodes["Principled BSDF"]), "no Principled BSDF"),
        (lambda nodes: setattr(nodes["Source"].image, "source", "TILED"), "UDIM"),
        (lambda _: os.remove("source.png"), "No such file.*source.png"),
    ],
)
def test_failed_generation_changes_nothing(break_material, message):
    material = create_material(create_dome())
    break_material(material.node_tree.nodes)
    contents = count_contents(material)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.normalsmith.generate_maps()
    assert count_contents(material) == contents


def test_panel_names_existing_properties_and_operators():
    settings, panel = create_material(create_dome()).normalsmith, Mock()
    bpy.types.NORMALSMITH_PT_material.draw(panel, bpy.context)
    calls = [(name.rpartition(".")[2], arguments) for name, arguments, _ in panel.layout.mock_calls]
    properties = {arguments[1] for name, arguments in calls if name in {"prop", "template_ID"}}
    assert properties == set(settings.bl_rna.properties.keys()) - {"rna_type", "name"}
    operators = {arguments[0] for name, arguments in calls if name == "operator"}
    assert operators == {f"normalsmith.{name}" for name in dir(bpy.ops.normalsmith)}
    panel.layout.label.assert_called_once_with(text="Using source.png", icon="NODE_TEXTURE")
