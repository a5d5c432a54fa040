"""What a person sees of a barn, and can do to it, on its page."""
