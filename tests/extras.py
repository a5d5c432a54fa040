import importlib
import os

import pytest


def needed(module):
    """Import an extra's module. Without it a test skips, but never in CI."""
    if os.environ.get("CI"):
        return importlib.import_module(module)
    return pytest.importorskip(module, exc_type=ImportError)
