"""The recognition methods, their interface and their registry."""
