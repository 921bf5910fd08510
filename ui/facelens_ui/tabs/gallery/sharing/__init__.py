"""Copying photos to a folder, with faces blurred if the user wishes."""
