"""The evidence behind a comparison, as data for the window to draw."""
