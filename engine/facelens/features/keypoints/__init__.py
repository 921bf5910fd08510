"""SIFT and RITF: finding, describing and matching keypoints."""
