"""Names for the kinds of array that pass between stages."""

from typing import Any

from numpy.typing import NDArray

type Image = NDArray[Any]
"""Rows by columns, with a last axis of blue, green and red if in colour. Values run 0 to 255."""

type Array = NDArray[Any]
"""Any other numbers; the docstring at hand gives the shape."""
