"""The values of `generate`, `encode` and `preview`, their options, and `out`."""

import gc
import io
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import normalsmith

RAMP = np.tile(np.arange(64, dtype=np.uint8), (64, 1))


def test_generate_gives_documented_texels():
    assert normalsmith.generate(RAMP, strength=25.5)["normal"][9, 9].tolist() == [115, 128, 254]
    assert normalsmith.generate(RAMP.T, strength=25.5, green="down")["normal"][9, 9].tolist() == [128, 115, 254]
    assert normalsmith.generate(RAMP * 0, bits=16)["normal"][0, 0].tolist() == [32768, 32768, 65535]


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"strength": 12, "blur": 1.5}, "--strength 12 --blur 1.5"),
        ({"strength": (3, "10%"), "edge": ["wrap", "clamp"]}, "--strength 3,10% --edge wrap,clamp"),
        ({"maps": ["normal", "ao", "orm"], "ao_radius": 5.0}, "--maps normal,ao,orm --ao-radius 5"),
        ({"maps": "height", "bits": 16, "invert": np.True_}, "--maps height --bits 16 --invert"),
        ({"z_factor": np.float32(0.1), "flip-x": True, "blur": None}, "--scale 0.1 --flip-x"),
        ({"size": (30, 20), "swizzle": "dxt5nm"}, "--size 30x20 --swizzle dxt5nm"),
        ({"cells": (24, 20), "preset": "unreal"}, "--cells 24x20 --preset unreal"),
        ({"pack": ["height", "1-ao", 0.5], "deterrace": True}, "--pack height,1-ao,0.5 --deterrace"),
        ({"maps": {"height"}, "invert": 1, "blur": np.array(2.0)}, "--maps height --invert --blur 2"),
        ({"color_key": [(120, 120, 120), 9]}, "--color-key 787878,9"),
        ({"lower_color": 0x787878}, "--lower-color 787878"),
    ],
)
def test_arrays_and_files_equal_program(heights, run_program, options, arguments):
    [record] = run_program("wall.png", "-o", "out/", *arguments.split())
    arrays, files = normalsmith.generate(heights, **options), normalsmith.encode(heights, **options)
    assert [Path(f"out/wall_{name}.png") for name in arrays] == [Path(path) for path in record["outputs"]]
    for name, path in zip(arrays, record["outputs"], strict=True):
        assert files[name] == Path(path).read_bytes()
        assert_array_equal(arrays[name], np.asarray(Image.open(path)), strict=True)
    assert all(record[key] == value for key, value in arrays.report.items() if key != "notes")


@pytest.mark.parametrize("extension", ["ktx2", "dds", "tif", "exr", "tga"])
def test_encode_equals_program_in_each_container(heights, run_program, extension):
    run_program("wall.png", "-o", f"wall.{extension}", "--quality", "fast")
    content = Path("wall.png").read_bytes()
    for image in (heights, "wall.png", Path("wall.png"), content, io.BytesIO(content)):
        files = normalsmith.encode(image, ext=extension, quality="fast")
        assert files == {"normal": Path(f"wall.{extension}").read_bytes()}


def test_float_heights_keep_their_units(heights):
    elevations = heights.astype(np.float32) - 50
    floats = normalsmith.generate(elevations, maps="height", ext="exr")["height"]
    assert floats.dtype == np.float32
    assert np.abs(floats - elevations).max() < 1e-4
    codes = normalsmith.generate(elevations, maps="height")
    assert codes["height"].dtype == np.uint16
    assert codes.report["range"] == [elevations.min(), elevations.max()]


def test_linked_images_may_be_arrays(heights, colors, run_program):
    Image.fromarray(colors).save("color.png")
    arguments = "--blend wall.png --metallic wall.png --roughness-base wall.png --pack color.png:g,wall.png:luma,0"
    [record] = run_program("wall.png", "--maps", "normal,orm", *arguments.split())
    for grey, color in [(heights, colors), ("wall.png", Path("color.png")), (Image.open("wall.png"), colors)]:
        pack = [(color, "g"), (grey, "luma"), 0]
        files = normalsmith.encode(
            heights, maps="normal,orm", blend=grey, metallic=grey, roughness_base=grey, pack=pack
        )
        assert list(files.values()) == [Path(path).read_bytes() for path in record["outputs"]]


def test_linked_image_is_read_for_each_call(heights):
    generator = normalsmith.Generator(blend="wall.png")
    first = generator.generate(heights)["normal"]
    Image.fromarray(255 - heights).save("wall.png")
    assert (generator.generate(heights)["normal"] != first).any()


def test_preview_equals_program(heights, colors, run_program):
    Image.fromarray(colors).save("color.png")
    run_program("preview", "wall.png", "-o", "lit.png", "--light", "30,40", "--albedo", "color.png")
    assert_array_equal(normalsmith.preview(heights, light=(30, 40), albedo=colors), Image.open("lit.png"))


def test_call_options_override_generator_defaults(heights):
    generator = normalsmith.Generator(strength=20, green="down", threads=1, overwrite=True)
    assert generator.encode(heights) == normalsmith.encode(heights, strength=20, green="down")
    assert generator.encode(heights, green=None, span=10, relief=1) == normalsmith.encode(heights, span=10, relief=1)
    assert pickle.loads(pickle.dumps(generator)).encode(heights) == generator.encode(heights)


def test_cached_jobs_distinguish_values_that_compare_equal(heights):
    normalsmith.generate(heights, strength=1)
    with pytest.raises(ValueError, match="strength"):
        normalsmith.generate(heights, strength=True)
    maps = ["height"]
    assert list(normalsmith.generate(heights, maps=maps)) == ["height"]
    maps.append("cavity")
    assert list(normalsmith.generate(heights, maps=maps)) == ["height", "cavity"]


def test_generator_rejects_invalid_defaults():
    with pytest.raises(ValueError, match="strength.*-1"):
        normalsmith.Generator(strength=-1)


def test_results_outlive_generator_and_later_calls(heights):
    generator = normalsmith.Generator()
    maps = generator.generate(heights, bits=16)
    expected = pickle.loads(pickle.dumps(maps))
    generator.generate(255 - heights, bits=16)
    del generator
    gc.collect()
    assert_array_equal(maps["normal"], expected["normal"])
    assert maps["normal"].flags.carray
    assert maps.report == expected.report


@pytest.mark.parametrize("options", [{}, {"bits": 16}, {"cells": (24, 20)}, {"size": 24}, {"swizzle": "xy"}])
def test_out_receives_results(heights, options):
    expected = normalsmith.generate(heights, maps="normal,cavity", **options)
    out = normalsmith.generate(255 - heights, maps="normal,cavity", **options)
    actual = normalsmith.generate(heights, maps="normal,cavity", out=out, **options)
    for name, array in expected.items():
        assert actual[name] is out[name]
        assert_array_equal(out[name], array)
    partial = normalsmith.generate(heights, maps="normal,cavity", out={"cavity": out["cavity"]}, **options)
    assert list(partial) == ["normal", "cavity"]
    assert_array_equal(partial["normal"], expected["normal"])


def test_out_may_have_any_strides_and_byte_order(heights):
    expected = normalsmith.generate(heights, bits=16)["normal"]
    atlas = np.zeros((50, 60, 4), np.uint16)
    for out in (atlas[:40, 5:53, :3], np.zeros((40, 48, 3), ">u2"), np.zeros((40, 48, 3), np.uint16, order="F")):
        assert normalsmith.generate(heights, bits=16, out=out)["normal"] is out
        assert_array_equal(out, expected)
    assert not atlas[..., 3].any()


def test_out_may_be_the_input(heights, colors):
    expected = normalsmith.generate(colors, blur=2)["normal"]
    normalsmith.generate(colors, blur=2, out=colors)
    assert_array_equal(colors, expected)

    memory = bytearray(heights.tobytes())
    source, out = (np.frombuffer(memory, np.uint8).reshape(heights.shape) for _ in range(2))
    normalsmith.generate(source, maps="cavity", out=out)
    assert_array_equal(out, normalsmith.generate(heights, maps="cavity")["cavity"])


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        ({"normal": np.zeros((48, 40, 3), np.uint8)}, ValueError, r"\(40, 48, 3\).*\(48, 40, 3\)"),
        ({"normal": np.zeros((40, 48, 3), np.uint16)}, TypeError, "uint8.*uint16"),
        ({"normal": np.zeros((40, 48, 3))}, TypeError, "float64"),
        ({"normal": np.zeros(0, np.uint8)}, ValueError, r"\(0,\)"),
        ({"normal": np.broadcast_to(np.uint8(0), (40, 48, 3))}, ValueError, "read-only"),
        ({"normal": []}, TypeError, "list"),
        ({"ao": np.zeros((40, 48), np.uint8)}, ValueError, "'ao'"),
    ],
)
def test_invalid_out_is_rejected_before_anything_is_written(heights, out, error, message):
    cavity = np.zeros_like(heights)
    with pytest.raises(error, match=message):
        normalsmith.generate(heights, maps="cavity,normal", out={"cavity": cavity, **out})
    assert not cavity.any()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"strenght": 2}, TypeError, "'strenght'; did you mean 'strength'"),
        ({"compress": "bc5"}, TypeError, "'compress'"),
        ({"strength": -1}, ValueError, "strength.*-1"),
        ({"strength": float("nan")}, ValueError, "(?i)nan"),
        ({"strength": {}}, TypeError, "strength.*{}"),
        ({"ao_radius": 1e9}, ValueError, "ao_radius.*1000000000"),
        ({"kernel": "sobol"}, ValueError, "sobol"),
        ({"invert": 2}, ValueError, "invert.*2"),
        ({"maps": []}, ValueError, "maps"),
        ({"strength": 1, "span": 2}, ValueError, "span"),
        ({"size": [16, 32]}, ValueError, "size"),
        ({"size": (100_000, 100_000)}, ValueError, "100000"),
        ({"ext": "ktx2"}, ValueError, "ktx2.*encode"),
        ({"color_key": (1, 2, 300)}, ValueError, "300"),
        ({"blend": "absent.png"}, FileNotFoundError, "absent.png"),
        ({"blend": np.zeros(3)}, ValueError, r"blend.*\(3,\)"),
        ({"adapter": "no such adapter"}, RuntimeError, "no such adapter"),
        ({"threads": 0}, ValueError, "threads.*0"),
    ],
)
def test_invalid_option_raises_with_value(heights, options, error, message):
    with pytest.raises(error, match=message):
        normalsmith.generate(heights, **options)


def test_diagnostics_become_warnings_at_the_call(heights):
    with pytest.warns(normalsmith.NormalsmithWarning, match=r"nearly flat.*`strength=\d") as caught:
        maps = normalsmith.generate(heights, strength=0.1)
    assert caught[0].filename == __file__
    assert maps.report["notes"] == [str(caught[0].message)]
    with warnings.catch_warnings(action="error"):
        normalsmith.generate(normalsmith.generate(heights)["normal"], input_green="up", green="down")
