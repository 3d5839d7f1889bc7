#!/usr/bin/env python3
"""Builds the files of a release. NORMALSMITH_PROFILE selects the Cargo profile of the native ones (release)."""

import argparse
import json
import os
import re
import shutil
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from artifacts import EXECUTABLE_SUFFIX, IS_WINDOWS, ROOT, format_stem, get_host_target, run_command

PROFILE = os.environ.get("NORMALSMITH_PROFILE", "release")
# The default of 9 takes minutes on the static library, which is several times larger in other profiles.
GZIP_LEVEL = 6 if PROFILE == "release" else 1
MATURIN = (sys.executable, "-m", "maturin")
PYTHON_MANIFEST = ROOT / "bindings/python/Cargo.toml"
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|ofl|ufl|patents", re.IGNORECASE)


def read_metadata(target: str) -> str:
    """Returns Cargo's description of the workspace and of its dependencies on `target`, as JSON."""
    arguments = ["--locked", "--format-version=1", "--features=studio", f"--filter-platform={target}"]
    return run_command("cargo", "metadata", *arguments, captures_output=True)


def format_third_party_licences(metadata: str) -> str:
    """Lists each dependency with its licence, and then each distinct licence file with the crates that ship it."""
    sections, crates_by_text = [], defaultdict(set)
    for package in json.loads(metadata)["packages"]:
        if package["source"] is None:
            continue
        crate = f"{package['name']} {package['version']}"
        sections.append(f"{crate}: {package['license']}")
        # Fonts and vendored C libraries have their licences in a subdirectory.
        directory = Path(package["manifest_path"]).parent
        for path in [*directory.glob("*"), *directory.glob("*/*")]:
            if path.is_file() and LICENCE_NAME.match(path.name):
                crates_by_text[path.read_text(encoding="utf-8", errors="replace").strip()].add(crate)
    sections += [f"\n==== {', '.join(sorted(crates))}\n\n{text}" for text, crates in sorted(crates_by_text.items())]
    return "normalsmith is built with these crates.\n\n" + "\n".join(sections) + "\n"


def write_archive(directory: Path, metadata: str, output_directory: Path, is_zip: bool = IS_WINDOWS) -> None:
    """Adds the licences to `directory`, and archives it under its own name."""
    for path in ROOT.glob("LICENSE-*"):
        shutil.copy(path, directory)
    (directory / "THIRD-PARTY-LICENSES.txt").write_text(format_third_party_licences(metadata), encoding="utf-8")
    stem = str(output_directory / directory.name)
    if is_zip:
        shutil.make_archive(stem, "zip", directory.parent, directory.name)
        return
    with tarfile.open(f"{stem}.tar.gz", "w:gz", compresslevel=GZIP_LEVEL) as archive:
        archive.add(directory, directory.name)


def package_native(staging_directory: Path, output_directory: Path) -> None:
    """Builds the programs and the C library for this machine, with one Cargo invocation."""
    target = get_host_target()
    metadata = read_metadata(target)
    selection = ["--package=normalsmith", "--package=normalsmith-c", "--features=studio"]
    run_command("cargo", "build", "--locked", f"--profile={PROFILE}", *selection)
    cargo_output = Path(json.loads(metadata)["target_directory"], "debug" if PROFILE == "dev" else PROFILE)

    programs = staging_directory / format_stem("normalsmith", target)
    programs.mkdir()
    for name in ["normalsmith", "normalsmith-studio"]:
        shutil.copy(cargo_output / f"{name}{EXECUTABLE_SUFFIX}", programs)
    write_archive(programs, metadata, output_directory)

    library, build = staging_directory / format_stem("normalsmith-c", target), staging_directory / "cmake"
    definitions = [f"-DNORMALSMITH_CARGO_OUTPUT_DIR={cargo_output.as_posix()}", "-DCMAKE_INSTALL_LIBDIR=lib"]
    run_command("cmake", "-S", "bindings/c", "-B", build, *definitions)
    run_command("cmake", "--build", build, "--config", "Release")
    run_command("cmake", "--install", build, "--config", "Release", "--prefix", library)
    shutil.copytree(ROOT / "bindings/c/examples", library / "examples")
    write_archive(library, metadata, output_directory)


def package_wheel(staging_directory: Path, output_directory: Path) -> None:
    """Builds the abi3 wheel for this machine, and the Blender extension that contains it."""
    arguments = ["--locked", f"--profile={PROFILE}", f"--manifest-path={PYTHON_MANIFEST}"]
    run_command(*MATURIN, "build", *arguments, "--out", staging_directory)
    [wheel] = staging_directory.glob("*.whl")
    run_command(sys.executable, "bindings/blender/build.py", wheel, "--out", output_directory)
    shutil.copy(wheel, output_directory)


def package_sdist(_staging_directory: Path, output_directory: Path) -> None:
    """Builds the Python source distribution."""
    run_command(*MATURIN, "sdist", f"--manifest-path={PYTHON_MANIFEST}", "--out", output_directory)


def package_web(staging_directory: Path, output_directory: Path) -> None:
    """Builds the npm package, and the studio's static page."""
    directory = ROOT / "bindings/web"
    run_command("npm", "ci", "--no-audit", "--no-fund", directory=directory)
    run_command("npm", "run", "build", directory=directory)
    run_command("npm", "pack", "--pack-destination", output_directory, directory=directory)
    site = shutil.copytree(directory / "build/site", staging_directory / format_stem("normalsmith-studio", "web"))
    write_archive(site, read_metadata("wasm32-unknown-unknown"), output_directory, is_zip=True)


def main() -> None:
    steps = {"native": package_native, "wheel": package_wheel, "sdist": package_sdist, "web": package_web}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=steps, help="the parts to build")
    parser.add_argument("--out", metavar="DIR", type=Path, default=ROOT / "dist", help="output directory (dist)")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as staging_directory:
            steps[part](Path(staging_directory), arguments.out.resolve())


if __name__ == "__main__":
    main()
