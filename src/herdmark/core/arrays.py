"""Names for the kinds of array that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
"""Rows by columns, with a last axis of blue, green and red if in colour. Values run 0 to 255."""

Array: TypeAlias = NDArray[Any]
"""Any other numbers; the docstring at hand gives the shape."""
