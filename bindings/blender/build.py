#!/usr/bin/env python3
"""Packages the Blender extension: one zip file for each wheel of normalsmith."""

import argparse
import json
import re
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parents[2]
SOURCE_DIRECTORY = ROOT / "bindings/blender/extension"
MANIFEST_NAME = "blender_manifest.toml"
# Each of Blender's platforms, and the platform tags of the wheels that run there.
PLATFORM_PATTERNS = {
    "linux-x64": r"(many)?linux.*_x86_64",
    "linux-arm64": r"(many)?linux.*_aarch64",
    "macos-x64": r"macosx_.*_(x86_64|universal2)",
    "macos-arm64": r"macosx_.*_(arm64|universal2)",
    "windows-x64": r"win_amd64",
    "windows-arm64": r"win_arm64",
}


def build_extension(wheel: Path, output_directory: Path) -> Path:
    """Writes the extension with `wheel` in it, and returns its path."""
    manifest = (SOURCE_DIRECTORY / MANIFEST_NAME).read_text()
    prefix = f"normalsmith-{tomllib.loads(manifest)['version']}"
    if not wheel.is_file() or not wheel.match(f"{prefix}-*-abi3-*.whl"):
        raise ValueError(f"{wheel}: expected an existing file named {prefix}-*-abi3-*.whl")
    tag = wheel.stem.rsplit("-", 1)[1]
    platforms = [platform for platform, pattern in PLATFORM_PATTERNS.items() if re.fullmatch(pattern, tag)]
    if not platforms:
        raise ValueError(f"{wheel}: Blender does not run on the platform {tag}")

    output_directory.mkdir(parents=True, exist_ok=True)
    path = output_directory / f"{prefix}-blender-{'-'.join(platforms)}.zip"
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        keys = f'platforms = {json.dumps(platforms)}\nwheels = ["./wheels/{wheel.name}"]\n'
        archive.writestr(MANIFEST_NAME, keys + manifest)
        archive.write(wheel, f"wheels/{wheel.name}")
        for file in sorted([*SOURCE_DIRECTORY.glob("*.py"), *ROOT.glob("LICENSE-*")]):
            archive.write(file, file.name)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", metavar="WHEEL", type=Path, nargs="+", help="a wheel built from bindings/python")
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path("dist"), help="output directory (dist)")
    arguments = parser.parse_args()
    try:
        for wheel in arguments.wheels:
            print(build_extension(wheel, arguments.out))
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
