"""Which animal is where, and when, from cameras alone."""

import lazy_loader

# The names are in __init__.pyi. Each loads when first used, so a command pays only for its own.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
