"""The entry point of ``geomdepth`` and ``python -m geomdepth``."""

import sys


def main() -> None:
    """Load the program and run it. Loading takes long enough to be interrupted."""
    try:
        from geomdepth.cli.main import main as run

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
