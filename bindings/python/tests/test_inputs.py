"""Array layouts, dtypes and Pillow images."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import normalsmith


def generate_normals(image, **options):
    return normalsmith.generate(image, **options)["normal"]


def misalign(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "crop": lambda array: array[3:-2, 5:-7],
    "every other row": lambda array: array[::2],
    "every other column": lambda array: array[:, ::2],
    "flipped": lambda array: array[::-1, ::-1],
    "reversed channels": lambda array: array[..., ::-1],
    "Fortran order": np.asfortranarray,
    "transposed": lambda array: array.swapaxes(0, 1),
    "broadcast row": lambda array: np.broadcast_to(array[:1], array.shape),
    "one row": lambda array: array[7:8, 3:],
    "one column": lambda array: array[:, 7:8],
    "one pixel": lambda array: array[7:8, 7:8],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": misalign,
    "unmasked": np.ma.array,
}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_change_result(heights, colors, layout, dtype):
    for image in (heights, heights[..., None], colors):
        view = LAYOUTS[layout](image.astype(dtype))
        assert_array_equal(generate_normals(view), generate_normals(np.array(view, dtype, order="C")))


@pytest.mark.parametrize("columns", [slice(None), slice(8, 400)])
def test_contiguous_rows_are_not_copied(columns):
    heights = np.zeros((256, 512), np.float32)[:, columns]
    out = normalsmith.generate(heights, maps="height")
    tracemalloc.start()
    normalsmith.generate(heights, maps="height", out=out)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < out["height"].nbytes / 8


def test_further_dtypes_keep_their_values(heights):
    expected = generate_normals((heights // 2).astype(np.float32), strength=0.1)
    for dtype in (np.int8, np.int16, np.int32, np.float16, np.float64):
        assert_array_equal(generate_normals((heights // 2).astype(dtype), strength=0.1), expected)
    assert_array_equal(generate_normals(heights > 99), generate_normals(np.uint8(255) * (heights > 99)))


def test_wide_samples_far_from_zero_keep_their_precision(heights, run_program):
    elevations = heights.astype(np.int32) + 2**30
    Image.fromarray(elevations).save("wide.tif")
    [record] = run_program("wide.tif", "--strength", "0.1", "--maps", "normal,height")
    with_hole = elevations.astype(np.float64)
    with_hole[0, 0] = np.nan
    for image in (elevations, elevations.astype(np.float64), Image.fromarray(elevations)):
        files = normalsmith.encode(image, strength=0.1, maps="normal,height")
        assert list(files.values()) == [Path(path).read_bytes() for path in record["outputs"]]
        assert files.report["range"] == record["range"]
    expected = generate_normals(elevations, strength=0.1)
    assert_array_equal(generate_normals(with_hole, strength=0.1)[3:-3, 3:-3], expected[3:-3, 3:-3])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.int32, np.float32, np.float64])
def test_masked_texels_are_holes(heights, colors, dtype):
    is_hole = np.zeros(heights.shape, bool)
    is_hole[10:20, 10:20] = True
    for image in (heights, colors):
        mask = np.broadcast_to(is_hole.T, image.T.shape).T
        low, high = (np.ma.array(np.where(mask, fill, image).astype(dtype), mask=mask) for fill in (0, 255))
        normals = generate_normals(low)
        assert_array_equal(normals, generate_normals(high))
        assert (normals[is_hole][:, :3] == [128, 128, 255]).all()
        assert np.abs(normals[..., :3] - generate_normals(image.astype(dtype)).astype(int))[25:-2, 2:-2].max() <= 1


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        (np.zeros(5, np.uint8), ValueError, r"shape \(5,\)"),
        (np.zeros((0, 5), np.uint8), ValueError, r"shape \(0, 5\)"),
        (np.zeros((3, 8, 8), np.uint8), ValueError, r"shape \(3, 8, 8\)"),
        (np.zeros((1, 8, 8, 3), np.uint8), ValueError, r"shape \(1, 8, 8, 3\)"),
        (np.float32(1), ValueError, r"shape \(\)"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), ValueError, "1000000x1000000.*max_pixels"),
        (np.zeros((8, 8), np.int64), TypeError, "int64.*uint8"),
        (np.zeros((8, 8), complex), TypeError, "complex128"),
        (np.zeros((8, 8), object), TypeError, "object"),
        ([[0, 1], [1, 0]], TypeError, "list"),
        (None, TypeError, "NoneType"),
        (b"", ValueError, "empty"),
        (b"\x89PNG\r\n\x1a\n", ValueError, "truncated"),
        ("absent.png", FileNotFoundError, "absent.png"),
        (".", IsADirectoryError, "not a regular file"),
        ("a\0.png", OSError, "cannot read"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_invalid_image_raises_with_value(image, error, message):
    with pytest.raises(error, match=message):
        normalsmith.generate(image)


def create_sprite(colors):
    y, x = np.mgrid[:40, :48]
    return Image.fromarray(np.dstack([colors, np.uint8(255) * (np.hypot(x - 24, y - 20) < 15)]))


@pytest.mark.parametrize(
    ("name", "create_image", "save_options"),
    [
        ("1.png", lambda colors: Image.fromarray(colors[..., 0] > 99), {}),
        ("l.png", lambda colors: Image.fromarray(colors[..., 0]), {}),
        ("l-key.png", lambda colors: Image.fromarray(colors[..., 0].clip(80)), {"transparency": 80}),
        ("la.png", lambda colors: create_sprite(colors).convert("LA"), {}),
        ("rgb.png", Image.fromarray, {}),
        ("rgba.png", create_sprite, {}),
        ("p.png", lambda colors: Image.fromarray(colors).quantize(), {}),
        ("p-grey.png", lambda colors: Image.fromarray(colors[..., 0]).convert("RGB").quantize(), {}),
        ("p-alpha.png", lambda colors: create_sprite(colors).quantize(), {}),
        ("i16.png", lambda colors: Image.fromarray(colors[..., 0] * np.uint16(201)), {}),
        ("i16.pgm", lambda colors: Image.fromarray(colors[..., 0] * np.uint16(201)), {}),
        ("i16b.tif", lambda colors: Image.fromarray((colors[..., 0] * np.uint16(201)).astype(">u2")), {}),
        ("i.tif", lambda colors: Image.fromarray(colors[..., 0] - np.int32(99)), {}),
        ("f.tif", lambda colors: Image.fromarray(colors[..., 0] / np.float32(99)), {}),
        ("cmyk.tif", lambda colors: Image.fromarray(colors).convert("CMYK"), {}),
    ],
)
def test_pillow_image_equals_its_file(colors, name, create_image, save_options):
    create_image(colors).save(name, **save_options)
    with Image.open(name) as image:
        assert normalsmith.encode(image, maps="normal,height") == normalsmith.encode(name, maps="normal,height")


@pytest.mark.parametrize("orientation", range(10))
def test_pillow_image_follows_exif_orientation(heights, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for array in (heights, generate_normals(heights)):
        Image.fromarray(array).save("photo.png", exif=exif)
        with Image.open("photo.png") as image:
            assert_array_equal(generate_normals(image), generate_normals("photo.png"))
            assert_array_equal(generate_normals(image, no_auto_orient=True), generate_normals(array))


def test_pillow_file_name_tells_green():
    Image.new("RGB", (8, 8), (128, 128, 255)).save("flat_NormalDX.png")
    with Image.open("flat_NormalDX.png") as image:
        assert normalsmith.inspect(image)["green"] == "down"


def test_two_channels_are_vectors_or_grey_and_alpha(heights, colors):
    normals, vectors = generate_normals(heights), generate_normals(heights, swizzle="xy")
    assert_array_equal(vectors, normals[..., :2])
    for options in ({}, {"input": "normal"}):
        assert np.abs(generate_normals(vectors, **options).astype(int) - normals).max() <= 1
    for image in (create_sprite(colors).convert("LA"), Image.fromarray(heights).convert("LA")):
        assert_array_equal(generate_normals(np.asarray(image)), generate_normals(image))
