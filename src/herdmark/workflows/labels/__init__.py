"""Labelled pictures: taking them in, making them from a barn, and scoring on them."""
