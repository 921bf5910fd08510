"""Erasing a person: finding everything that shows, names or recognises them, and then removing it."""
