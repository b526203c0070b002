"""`python -m mrskel` is the `mrskel` command."""

import sys

from mrskel.cli import main

if __name__ == "__main__":
    sys.exit(main())
