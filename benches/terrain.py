#!/usr/bin/env python3
"""Measures the angle between a georeferenced terrain's normals and those from pyproj's geodesics, and from gdaldem.

    pip install numpy pyproj rasterio
    cargo build --release && python3 benches/terrain.py

The rows of gdaldem are printed if it is installed.
"""

import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np
import rasterio
from pyproj import CRS, Transformer, database
from pyproj.exceptions import ProjError

PROGRAM = os.environ.get("NORMALSMITH", Path(__file__).resolve().parents[1] / "target/release/normalsmith")
SIDE = 48
SYSTEMS_PER_METHOD = 4
# A GeoTIFF key holds no greater code.
MAX_EPSG_CODE = 32766
# Ground distances are differenced over at most this many units of the grid.
MAX_DIFFERENCE = 300
# Each grid's EPSG code, its top left corner, and its texel size.
GDAL_GRIDS = {"UTM": (32633, (500_000, 5_000_000), 30), "State plane, in feet": (2263, (980_000, 200_000), 100)}


def compute_normals(heights, code, origin, step, *options):
    """The program's unit normals for a GeoTIFF of `heights`, which stays in dem.tif."""
    transform = rasterio.Affine(step[0], 0, origin[0], 0, -step[1], origin[1])
    with rasterio.open("dem.tif", "w", "GTiff", SIDE, SIDE, 1, f"EPSG:{code}", transform, "float32") as file:
        file.write(heights.astype(np.float32), 1)
    subprocess.run([PROGRAM, "dem.tif", "-o", "normals.tif", "--bits", "16", "-q", *options], check=True)
    with rasterio.open("normals.tif") as file:
        vectors = file.read() / 65535 * 2 - 1
    return vectors / np.linalg.norm(vectors, axis=0)


def place_grid(crs):
    """The top left corner and the texel size of a grid that covers the middle of the system's area of use."""
    west, south, east, north = crs.area_of_use.bounds
    longitudes = np.linspace(west, east + 360 * (east < west), 9)[2:-2]
    to_grid = Transformer.from_crs(4326, crs, always_xy=True)
    x, y = to_grid.transform(*np.meshgrid(longitudes, np.linspace(south, north, 9)[1:-1]))
    return (x.min(), y.max()), (np.ptp(x) / SIDE, np.ptp(y) / SIDE)


def measure_texels(crs, origin, step):
    """The width, height and shear of each texel on the ellipsoid, in metres."""
    to_angles = Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    degrees_per_unit = np.degrees(crs.geodetic_crs.axis_info[0].unit_conversion_factor)
    rows, columns = np.mgrid[:SIDE, :SIDE] + 0.5

    def locate_texels(dx, dy):
        point = to_angles.transform(origin[0] + (columns + dx) * step[0], origin[1] - (rows + dy) * step[1])
        return np.array(point) * degrees_per_unit

    def measure_offset(dx, dy):
        azimuth, _, distance = crs.get_geod().inv(*locate_texels(0, 0), *locate_texels(dx, dy))
        return distance * np.exp(1j * np.radians(azimuth))

    delta = min(0.5, MAX_DIFFERENCE / step[0])
    right, down = ((measure_offset(*d) - measure_offset(*-d)) / (2 * delta) for d in delta * np.eye(2))
    aligned = down / (right / abs(right))
    return abs(right), abs(aligned.imag), aligned.real


def measure_system(crs):
    """The largest error on a plane, in degrees. `None` if pyproj cannot evaluate the whole grid."""
    try:
        with np.errstate(invalid="ignore"):
            origin, step = place_grid(crs)
            width, height, shear = measure_texels(crs, origin, step)
    except ProjError:
        return None
    if not np.isfinite(width + height).all():
        return None
    rises = 0.5 * np.median(width), 0.3 * np.median(height)
    rows, columns = np.mgrid[:SIDE, :SIDE]
    x_slope = rises[0] / width
    expected = np.stack([-x_slope, (rises[1] - x_slope * shear) / height, np.ones_like(width)])
    heights = (rises[0] * columns + rises[1] * rows) / crs.axis_info[0].unit_conversion_factor
    errors = compute_normals(heights, crs.to_epsg(), origin, step) - expected / np.linalg.norm(expected, axis=0)
    return np.degrees(2 * np.arcsin(np.linalg.norm(errors, axis=0).max() / 2))


def list_systems():
    """A few projected systems of each projection method."""
    by_method = defaultdict(list)
    for code in sorted(map(int, database.get_codes("EPSG", "PROJECTED_CRS"))):
        if code <= MAX_EPSG_CODE:
            crs = CRS.from_epsg(code)
            # With another unit, that of the heights is ambiguous, which is an error.
            if crs.axis_info[0].unit_name.endswith(("metre", "foot")):
                by_method[crs.coordinate_operation.method_name].append(crs)
    return [crs for group in by_method.values() for crs in group[:: -(-len(group) // SYSTEMS_PER_METHOD)]]


def compare_with_gdaldem(code, origin, step):
    """The largest difference in slope on rolling hills, in degrees."""
    rows, columns = np.mgrid[:SIDE, :SIDE]
    heights = 2 * step * np.sin(columns / 5) * np.cos(rows / 7)
    normals = compute_normals(heights, code, origin, (step, step), "--kernel", "sobel")
    subprocess.run(["gdaldem", "slope", "-q", "dem.tif", "slope.tif"], check=True)
    with rasterio.open("slope.tif") as file:
        return abs(np.degrees(np.arctan2(np.hypot(*normals[:2]), normals[2])) - file.read(1))[1:-1, 1:-1].max()


def main():
    errors = {crs.to_epsg(): error for crs in list_systems() if (error := measure_system(crs)) is not None}
    worst = max(errors, key=errors.get)
    print("| Reference | Files | Largest error, degrees |\n|---|---|---|")
    summary = f"{errors[worst]:.3f} (EPSG:{worst}), median {np.median(list(errors.values())):.3f}"
    print(f"| pyproj | {len(errors)} EPSG systems | {summary} |")
    for name, grid in GDAL_GRIDS.items() if shutil.which("gdaldem") else ():
        print(f"| gdaldem | {name} | {compare_with_gdaldem(*grid):.3f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        main()
