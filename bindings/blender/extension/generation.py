"""Generates the maps of a material from its settings."""

import math
import warnings
from typing import Any

import bpy
from bpy.types import Material, Object

import normalsmith

from .images import Source, load_source, pack_file, release_image
from .node_search import find_shader, find_source
from .settings import MAP_LABELS
from .wiring import MaterialWiring


def generate_material_maps(material: Material, owner: Object | None) -> tuple[list[str], list[str]]:
    """Returns the labels of the maps that it connected, and of those that it skipped to keep an existing link.

    `owner` gives the size of the surface. After an exception the material is unchanged.
    """
    settings, nodes = material.normalsmith, find_shader(material)
    if nodes is None:
        raise ValueError(f'material "{material.name}" has no Principled BSDF that is connected to its output')
    image, source_node = find_source(material)
    if image is None:
        raise ValueError(f'material "{material.name}" has no image texture; choose an image')
    if not settings.maps:
        raise ValueError("no map is selected")
    wiring = MaterialWiring(material, *nodes, source_node)
    selected = [name for name in MAP_LABELS if name in settings.maps]
    skipped = [name for name in selected if wiring.has_foreign_link(name) and not settings.replace_links]
    stored_maps = {name: wiring.get_stored_map(name) for name in selected if name not in skipped}
    if not stored_maps:
        raise ValueError("the input of every selected map is already linked; enable Replace Links")

    source, kind = load_source(image)
    roughness = min(max(wiring.targets["roughness"].default_value, 0.0), 1.0)
    files = encode_maps(source, kind, settings, list(dict.fromkeys(stored_maps.values())), roughness)
    report = files.report
    texel_size = wiring.coordinates.measure_image_size(owner, material) / math.sqrt(report["width"] * report["height"])
    depth = compute_relief_pixels(report) * texel_size

    names = {key: f"{material.name}_{key}" for key in files}
    images = {key: bpy.data.images.new(name, 1, 1, is_data=True) for key, name in names.items()}
    replaced = {wiring.connect_map(name, images[key], depth) for name, key in stored_maps.items()}
    for previous_image in filter(None, replaced):
        release_image(previous_image)
    for key, name in names.items():
        if name not in bpy.data.images:
            images[key].name = name
        pack_file(images[key], files[key])
    # Replacing a link may have disconnected the source.
    if find_source(material)[0] != image:
        settings.image = image
    return [MAP_LABELS[name] for name in stored_maps], [MAP_LABELS[name] for name in skipped]


def encode_maps(
    source: Source, kind: str, settings: Any, maps: list[str], roughness: float
) -> "normalsmith.Maps[bytes]":
    """Returns each map as a PNG file. `roughness` is that of a flat area."""
    # Blender ignores the EXIF orientation.
    generator = normalsmith.Generator(preset="blender", no_auto_orient=True, scale=settings.strength)
    # The diagnostics suggest options that the panel does not have.
    with warnings.catch_warnings(action="ignore", category=normalsmith.NormalsmithWarning):
        style = settings.style
        if kind == "normal" or style == "height" or (style == "auto" and kind != "color"):
            style = None
        elif style == "auto":
            style = generator.generate(source).report["suggested_style"]
        return generator.encode(
            source,
            maps=maps,
            style=style,
            invert=settings.invert and kind != "normal",
            bits=16 if settings.use_16_bits else None,
            roughness_base=roughness,
        )


def compute_relief_pixels(report: dict[str, Any]) -> float:
    """Returns how many pixels white stands above black in the height map."""
    if report["relief_pixels"] is not None:
        return float(report["relief_pixels"])
    low, high = report["range"] or (0, 1)
    return float(report["strength"][0] * (high - low)) if report["strength"] else 0.0
