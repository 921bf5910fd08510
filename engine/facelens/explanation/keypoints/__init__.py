"""Inspecting how the keypoints of two faces match."""
