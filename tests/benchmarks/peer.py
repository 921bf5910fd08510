"""The peer to beat: OpenCV's own detector and recogniser with our weights, detecting at 1,024 px at most."""

import cv2
import numpy as np
import pillow_heif

from facelens.compute.model_files import choose_models


class Peer:
    def __init__(self, models):
        files = choose_models(models)
        self.detector = cv2.FaceDetectorYN.create(str(files.detector.path), "", (320, 320), 0.7)
        self.recogniser = cv2.FaceRecognizerSF.create(str(files.embedder.path), "")

    def read(self, path):
        if path.suffix.lower() == ".heic":
            return np.asarray(pillow_heif.open_heif(path, bgr_mode=True))
        return cv2.imread(str(path))

    def faces(self, bgr):
        """A vector for each face."""
        return [self.recogniser.feature(self.recogniser.alignCrop(bgr, row)) for row in self.detect(bgr)]

    def detect(self, bgr):
        """A row for each face, which begins with its box."""
        scale = min(1, 1024 / max(bgr.shape))
        small = cv2.resize(bgr, None, fx=scale, fy=scale) if scale < 1 else bgr
        self.detector.setInputSize(small.shape[1::-1])
        _, found = self.detector.detect(small)
        return [] if found is None else found / scale
