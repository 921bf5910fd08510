"""The evidence behind a verdict."""
