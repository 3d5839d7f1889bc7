"""Installs the extension in NORMALSMITH_EXTENSION as a user does, and gives each test a new scene. .ci/blender runs it."""

import os

import bpy
import pytest


@pytest.fixture(scope="session", autouse=True)
def install_extension():
    assert "BLENDER_USER_RESOURCES" in os.environ, "the tests must not change the user's own extensions"
    bpy.ops.extensions.package_install_files(filepath=os.environ["NORMALSMITH_EXTENSION"], repo="user_default")


@pytest.fixture(autouse=True)
def create_scene(tmp_path, monkeypatch):
    """A plane of 2x2 units, which is the active object and has no material."""
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=2)
