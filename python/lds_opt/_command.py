"""The command `lds-opt`. As a script it imports nothing else of the package, so that it starts fast."""

import importlib
import os
import signal
import sys

# These keep the user's folder, environment and packages out of the interpreter that runs this file.
RESTART = ["-I", "-S", os.path.abspath(__file__)]


def main() -> None:
    native = importlib.import_module(f"{__package__}._native" if __package__ else "_native")
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(native.main(sys.argv[1:], RESTART, native.__file__))


if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    main()
