"""The barn: evidence, people's word and decisions, kept in one SQLite file."""
