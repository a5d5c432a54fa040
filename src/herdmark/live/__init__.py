"""Cameras and stations as they run: supervised workers, and messages to a broker."""
