"""The `normalsmith` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Gives the process the state in which the native executable starts, and runs the same code."""
    os.environ.update(_native.list_driver_variables())
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # An output file must not receive the descriptor of a closed standard stream.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            os.open(os.devnull, os.O_RDWR)
    return _native.run_command(["normalsmith", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
