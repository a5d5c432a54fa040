"""Tags, pigs and pens drawn by code, for training and for the demo."""
