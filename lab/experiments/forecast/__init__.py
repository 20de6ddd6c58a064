"""A fitted series, continued past the end of its data or of a newer file."""
