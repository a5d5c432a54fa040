"""Knowing an animal by the shape of her back."""
