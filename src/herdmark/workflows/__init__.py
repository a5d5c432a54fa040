"""The stages wired into whole jobs."""
