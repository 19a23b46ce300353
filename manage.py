#!/usr/bin/env python
"""Django's own commands; the same as `florp manage`."""

import sys

from florp.cli.main import main

if __name__ == "__main__":
    main(["manage", *sys.argv[1:]])
