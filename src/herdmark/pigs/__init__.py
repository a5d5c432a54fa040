"""Finding pigs, and which pig wears a tag."""
