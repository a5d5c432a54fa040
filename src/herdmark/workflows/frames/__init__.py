"""Tags and pigs, frame by frame: `read` and `detect`."""
