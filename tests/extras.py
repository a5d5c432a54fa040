import importlib
import os

import pytest
from loopback import program


def needed(module):
    """Import an extra's module. Without it a test skips, but never in CI."""
    if os.environ.get("CI"):
        return importlib.import_module(module)
    return pytest.importorskip(module, exc_type=ImportError)


def needed_program(name):
    """The same for a server or a browser. Gives its path."""
    if not (path := program(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
