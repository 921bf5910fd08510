"""SIFT for a whole batch of pictures at once, on NumPy or CuPy, following OpenCV's conventions."""
