"""The `wfcheck` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's handler only sets a flag, which nothing would read until the command ends. A SIGINT
    # that the parent ignores stays ignored, and SIGPIPE is ignored as it is in the binary.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command_line(os.path.abspath(sys.argv[0]), sys.argv)
