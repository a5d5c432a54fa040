"""Frozen types and errors that every other package shares."""
