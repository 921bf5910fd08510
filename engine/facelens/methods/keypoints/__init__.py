"""Methods that recognise a face by the keypoints that it shares with another."""

from facelens.methods.keypoints.sift import Sift
from facelens.methods.keypoints.sift_ritf import SiftRitf

__all__ = ["Sift", "SiftRitf"]
