"""Runs under `python -I -S`: entry.py SEARCH_PATH PACKAGE|MODULE:FUNCTION [ARGUMENT...]

Without `site`, Python starts sooner, and nothing in the user's environment or project can
change what it imports. Launchers that are already installed name this file.
"""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    sys.path += sys.argv.pop(1).split(os.pathsep)
    name, _, function = sys.argv.pop(1).partition(":")
    module = import_module(name if function else f"{name}.__main__")
    sys.exit(getattr(module, function or "main")())
