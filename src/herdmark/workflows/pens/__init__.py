"""From video to named tracks, and on to their tables."""
