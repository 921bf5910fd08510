"""The search field of the top bar."""
