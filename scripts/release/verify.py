#!/usr/bin/env python3
"""Installs this machine's archives and wheel in an empty directory, and checks that all give the same bytes."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from artifacts import (
    ARCHIVE_SUFFIX,
    EXECUTABLE_SUFFIX,
    IS_WINDOWS,
    PACKAGE,
    ROOT,
    VERSION,
    format_stem,
    get_host_target,
    run_command,
)

# The job of bindings/c/examples/material.cpp.
JOB_ARGUMENTS = ["wall.png", "--maps=normal,ao", "--ext=ktx2", "--preset=bevy"]
JOB_SCRIPT = "import normalsmith; normalsmith.convert('wall.png', maps='normal,ao', ext='ktx2', preset='bevy')"
OUTPUT_NAMES = ["wall_normal.ktx2", "wall_ao.ktx2"]

Command = list[str | Path]


def expand_binstall_template(key: str, target: str, program: str = "") -> str:
    """Returns the value that `cargo binstall` derives from `key` of its metadata."""
    template: str = PACKAGE["metadata"]["binstall"][key]
    values = {"name": PACKAGE["name"], "version": VERSION, "target": target, "bin": program}
    for name, value in (values | {"binary-ext": EXECUTABLE_SUFFIX, "archive-suffix": ARCHIVE_SUFFIX}).items():
        template = template.replace(f"{{ {name} }}", value)
    return template


def install_programs(release: Path, target: str, directory: Path) -> list[Command]:
    """Finds the archive and its programs as `cargo binstall` does. Returns the commands that run the job."""
    shutil.unpack_archive(release / expand_binstall_template("pkg-url", target).rpartition("/")[2], directory)
    programs = {
        name: directory / expand_binstall_template("bin-dir", target, name)
        for name in ["normalsmith", "normalsmith-studio"]
    }
    for path in programs.values():
        if VERSION not in (text := run_command(path, "--version", captures_output=True)):
            sys.exit(f"{path}: expected version {VERSION}, got {text}")
    return [[programs["normalsmith"], *JOB_ARGUMENTS]]


def install_c_library(release: Path, target: str, directory: Path) -> list[Command]:
    """Builds the archive's examples, which link both libraries. Returns the commands that run the job."""
    prefix, binaries = directory / format_stem("normalsmith-c", target), directory / "bin"
    shutil.unpack_archive(release / f"{prefix.name}{ARCHIVE_SUFFIX}", directory)
    definitions = {"PREFIX_PATH": prefix.as_posix(), "RUNTIME_OUTPUT_DIRECTORY_RELEASE": binaries.as_posix()}
    flags = [f"-DCMAKE_{name}={value}" for name, value in (definitions | {"BUILD_TYPE": "Release"}).items()]
    run_command("cmake", "-S", prefix / "examples", "-B", directory / "build", *flags)
    run_command("cmake", "--build", directory / "build", "--config", "Release")
    for library in prefix.glob("bin/*.dll"):
        shutil.copy(library, binaries)
    run_command(binaries / f"ripple{EXECUTABLE_SUFFIX}", directory=directory)
    return [[binaries / f"material{EXECUTABLE_SUFFIX}", "wall.png"]]


def install_wheel(release: Path, _target: str, directory: Path) -> list[Command]:
    """Installs the wheel in a new virtual environment. Returns the commands that run the job."""
    wheels = list(release.glob(f"normalsmith-{VERSION}-*.whl"))
    if len(wheels) != 1:
        sys.exit(f"{release}: expected one wheel of version {VERSION}, got {len(wheels)}")
    run_command(sys.executable, "-m", "venv", directory)
    python, program = (
        directory / ("Scripts" if IS_WINDOWS else "bin") / f"{name}{EXECUTABLE_SUFFIX}"
        for name in ["python", "normalsmith"]
    )
    run_command(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wheels)
    return [[program, *JOB_ARGUMENTS], [python, "-c", JOB_SCRIPT]]


def run_job(command: Command) -> list[bytes]:
    """Runs `command` in a directory that has only the input, and returns the content of its outputs."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(ROOT / "samples/wall.png", directory)
        run_command(*command, directory=Path(directory))
        return [Path(directory, name).read_bytes() for name in OUTPUT_NAMES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", metavar="DIR", type=Path, help="the output directory of package.py")
    release, target = parser.parse_args().release.resolve(), get_host_target()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as directory:
        installers = [install_programs, install_c_library, install_wheel]
        commands = [
            command for install in installers for command in install(release, target, Path(directory, install.__name__))
        ]
        expected = run_job(commands[0])
        if not all(content.startswith(b"\xabKTX 20") for content in expected):
            sys.exit(f"{commands[0][0]}: an output is not a KTX2 file")
        for command in commands[1:]:
            if run_job(command) != expected:
                sys.exit(f"{command[0]}: the outputs differ from the program's")
    print(f"The program, the C library and the wheel for {target} give the same bytes.")


if __name__ == "__main__":
    main()
