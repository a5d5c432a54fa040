"""Rebuilding the shipped models. Only this package imports torch."""
