"""Fixtures. The tests compare the module with the native program, whose path is in NORMALSMITH."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def enter_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def program(request):
    return request.config.invocation_params.dir / os.environ.get("NORMALSMITH", ROOT / "target/debug/normalsmith")


@pytest.fixture
def run_program(program):
    """Runs the program with --json, and returns its objects."""

    def run(*arguments):
        result = subprocess.run([program, *arguments, "--json"], capture_output=True, check=False)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.fixture
def heights():
    """Smooth 8-bit heights of 48x40 pixels, which are also in wall.png."""
    y, x = np.mgrid[:40, :48]
    array = (120 + 60 * np.sin(x / 4 + y / 9) + 50 * np.cos(y / 3 + x * y / 300)).astype(np.uint8)
    Image.fromarray(array).save("wall.png")
    return array


@pytest.fixture
def colors(heights):
    return np.dstack([heights, heights[::-1], heights[:, ::-1]])
