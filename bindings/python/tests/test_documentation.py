"""The type hints, the docstrings and the manual's examples."""

import pydoc
import re
import runpy
import shutil
from pathlib import Path

import pytest
from PIL import Image

import normalsmith

ROOT = Path(__file__).resolve().parents[3]


def test_option_types_are_current():
    script = runpy.run_path(str(ROOT / "bindings/python/generate_options.py"))
    expected = script["format_module"]()
    assert script["OUTPUT_PATH"].read_text(encoding="utf-8") == expected, "run `.ci/python --bless`"


def test_help_lists_functions_and_their_options():
    text = pydoc.plain(pydoc.render_doc(normalsmith))
    assert all(f"{name}(" in text for name in normalsmith.__all__ if name != "__version__")
    assert "ao_radius: Horizon search radius" in normalsmith.generate.__doc__
    assert "ao_radius" not in normalsmith.inspect.__doc__


@pytest.mark.parametrize("page", ["docs/python.md", "bindings/python/README.md", "README.md"])
def test_examples_run(page):
    shutil.copytree(ROOT / "samples", "samples")
    Image.open("samples/wall.png").crop((0, 0, 128, 128)).save("wall.png")
    shutil.copy("wall.png", "samples/wall.png")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    Path("examples.py").write_text("\n".join(examples), encoding="utf-8")
    runpy.run_path("examples.py")
