"""Starts an integration under `python -I -S`: entry.py SEARCH_PATH PACKAGE [ARGUMENT...]

Without `site`, Python starts sooner, and nothing in the user's environment or project can
change what it imports. Launchers that are already installed name this file.
"""

import os
import sys

if __name__ == "__main__":
    sys.path += sys.argv.pop(1).split(os.pathsep)
    __import__(f"{sys.argv.pop(1)}.__main__", fromlist=["main"]).main()
