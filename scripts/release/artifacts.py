"""The names of a release's files, and the commands that build and verify them."""

import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
VERSION: str = PACKAGE["version"]
IS_WINDOWS = sys.platform == "win32"
EXECUTABLE_SUFFIX = ".exe" if IS_WINDOWS else ""
ARCHIVE_SUFFIX = ".zip" if IS_WINDOWS else ".tar.gz"


def run_command(*arguments: str | Path, directory: Path = ROOT, captures_output: bool = False) -> str:
    """Runs a command in `directory`, and exits if it fails. Returns its standard output if that is captured."""
    program, *rest = map(str, arguments)
    print("+", shlex.join([program, *rest]), file=sys.stderr, flush=True)
    # On Windows this also finds batch files, such as npm.cmd.
    path = shutil.which(program) or sys.exit(f"{program}: not found")
    stdout = subprocess.PIPE if captures_output else None
    process = subprocess.run([path, *rest], cwd=directory, stdout=stdout, encoding="utf-8", check=False)
    if process.returncode != 0:
        sys.exit(f"{program}: exit status {process.returncode}")
    return process.stdout or ""


def get_host_target() -> str:
    """Returns the Rust target triple of this machine."""
    return run_command("rustc", "--print", "host-tuple", captures_output=True).strip()


def format_stem(name: str, target: str) -> str:
    """Returns an archive's name without its suffix, which is also that of its top directory."""
    return f"{name}-{VERSION}-{target}"
