"""`convert`, `inspect` and `compare`."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import normalsmith

pytestmark = pytest.mark.usefixtures("heights")


def test_convert_equals_program(run_program):
    [expected] = run_program("wall.png", "-o", "wall.ktx2", "--preset", "bevy")
    content = Path("wall.ktx2").read_bytes()
    Path("wall.ktx2").write_text("A named output is replaced.")
    assert normalsmith.convert("wall.png", Path("wall.ktx2"), preset="bevy") == expected
    assert Path("wall.ktx2").read_bytes() == content


def test_convert_keeps_existing_files_by_default():
    output = Path("wall_normal.png")
    assert normalsmith.convert("wall.png")["outputs"] == [str(output)]
    assert normalsmith.convert("wall.png")["unchanged"] == [str(output)]
    content = output.read_bytes()
    with pytest.raises(FileExistsError, match="`overwrite=True`"):
        normalsmith.convert("wall.png", strength=20)
    with pytest.raises(FileExistsError, match="`in_place=True`"):
        normalsmith.convert(output, output, green="down")
    assert normalsmith.convert("wall.png", strength=20, skip_existing=True)["kept"] == [str(output)]
    assert output.read_bytes() == content
    normalsmith.convert("wall.png", strength=20, overwrite=True)
    assert output.read_bytes() != content


def test_convert_protects_linked_files():
    shutil.copy("wall.png", "detail.png")
    with pytest.raises(FileExistsError, match="also an input"):
        normalsmith.convert("wall.png", "detail.png", blend="detail.png")


def test_convert_scans_directories_and_continues_after_errors():
    os.makedirs("art/walls")
    for name in ("a.png", "c.png", "draft.png"):
        shutil.copy("wall.png", f"art/walls/{name}")
    with pytest.raises(ValueError, match="`recursive=True`"):
        normalsmith.convert("art", "out/")
    result = normalsmith.convert("art", "out/", recursive=True, exclude="draft*")
    assert [Path(path) for path in result["outputs"]] == [Path(f"out/walls/{name}_normal.png") for name in "ac"]

    Path("art/walls/b.png").write_text("not an image")
    with pytest.raises(ExceptionGroup, match="2 of 5 inputs failed") as caught:
        normalsmith.convert([*Path("art/walls").iterdir(), "absent.png"], Path("flat"))
    assert {type(error) for error in caught.value.exceptions} == {ValueError, FileNotFoundError}
    assert len(os.listdir("flat")) == 3
    assert normalsmith.convert([]) == {"outputs": [], "records": []}


def test_convert_joins_tile_sets(heights):
    for x, tile in enumerate(np.hsplit(heights, 2)):
        Image.fromarray(tile).save(f"land_x{x}_y0.png")
    outputs = normalsmith.convert(["land_x0_y0.png", "land_x1_y0.png"], tileset=True, edge="clamp")["outputs"]
    joined = np.hstack([normalsmith.generate(path, input_green="up")["normal"] for path in outputs])
    assert (joined == normalsmith.generate(heights, edge="clamp")["normal"]).all()


def test_convert_raises_os_errors_with_code_and_path(heights):
    with pytest.raises(FileNotFoundError) as caught:
        normalsmith.convert("absent.png")
    assert (caught.value.errno, caught.value.filename) == (2, "absent.png")
    with pytest.raises(TypeError, match="ndarray.*encode"):
        normalsmith.convert(heights, "out.png")
    with pytest.raises(ValueError, match="xyz"):
        normalsmith.convert("wall.png", "out.xyz")


def test_inspect_equals_program(heights, run_program):
    normalsmith.convert("wall.png", "rock_n.dds", green="down", quality="fast")
    for path in ("wall.png", "rock_n.dds"):
        [expected] = run_program("inspect", path)
        assert normalsmith.inspect(path) == expected
        del expected["input"]
        assert normalsmith.inspect(Path(path).read_bytes()) == expected
    assert expected["green"] == "down"
    assert normalsmith.inspect(heights)["kind"] == "height"


def test_inspect_lists_layers(run_program):
    path = Path(__file__).parents[3] / "tests/suite/io/fixtures/array_etc1s.ktx2"
    assert normalsmith.inspect(path)["layers"] == run_program("inspect", path)


def test_compare_equals_program(heights, run_program):
    normalsmith.convert("wall.png", "steep.png", strength=12)
    [expected] = run_program("compare", "wall.png", "steep.png")
    assert normalsmith.compare("wall.png", "steep.png") == expected
    metrics = normalsmith.compare(heights, normalsmith.generate(heights, strength=12)["normal"])
    assert metrics == {key: expected[key] for key in ("mean_degrees", "max_degrees", "psnr")}
    assert normalsmith.compare(heights, heights)["psnr"] is None
    with pytest.raises(ValueError, match="48x40"):
        normalsmith.compare(heights, heights[:8])


def test_compare_formats_equals_program(heights, run_program):
    Image.fromarray(heights[:8, :8]).save("small.png")
    expected = run_program("compare", "small.png", "--formats", "--quality", "fast")
    assert normalsmith.compare_formats("small.png", quality="fast") == expected
