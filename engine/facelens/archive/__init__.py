"""The rules of a photo archive: scanning, suggestions, review, erasure and sharing."""
