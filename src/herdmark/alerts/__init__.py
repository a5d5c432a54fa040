"""What needs a person's eye, from a barn's named visits. It is pure code."""
