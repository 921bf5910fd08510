"""A person’s page."""
