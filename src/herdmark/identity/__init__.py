"""Who is in the herd, and what that says about a read."""
