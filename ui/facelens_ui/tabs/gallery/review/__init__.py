"""Answering for faces, a pile at a time."""
