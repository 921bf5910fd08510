"""What a cheap camera does to a scene."""

from itertools import chain

import av
import numpy as np

from facelens.video.frames import Frame


class CheapCamera:
    """Its sensor's noise and its compression are drawn by `random`."""

    def __init__(self, random, size, rate):
        self.noise = random.uniform(1, 7)
        self.quality = random.integers(20, 32)
        self._random = random
        self._size = size
        self._rate = rate

    def film(self, scene, seconds):
        """The frames as they come out of H.264. `scene` gives the pixels at a time."""
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height = self._size
        encoder.pix_fmt = "yuv420p"
        encoder.framerate = self._rate
        encoder.options = {"crf": str(self.quality), "preset": "veryfast", "tune": "zerolatency", "g": "30"}
        encoder.thread_count = 1
        decoder = av.CodecContext.create("h264", "r")
        for number in range(round(seconds * self._rate)):
            pixels = scene(number / self._rate)
            noise = self._random.standard_normal((*pixels.shape[:2], 1), np.float32) * np.float32(self.noise)
            picture = av.VideoFrame.from_ndarray((pixels + noise).clip(0, 255).astype(np.uint8), "rgb24")
            picture.pts = number
            for decoded in chain.from_iterable(map(decoder.decode, encoder.encode(picture))):
                yield Frame(np.ascontiguousarray(decoded.to_ndarray(format="rgb24")), number / self._rate)
