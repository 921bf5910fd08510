"""Photos as phones save them, for timing. They are made once, in the temporary folder."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from facelens.compute.parallel import parallel_map
from scripts.face_network.split import is_held_out
from tests.support.data import SHARED

FOLDER = Path(tempfile.gettempdir(), "facelens-phone-photos")


def phone_photos(count, suffix=".jpg"):
    """Of 12 MP, enlarged, with sensor noise. Every other one shows nobody, and a JPEG takes about 3 MB."""
    sets = [
        [p for p in sorted(SHARED.glob(f"data/{name}/*.jpg")) if is_held_out(p.name)]
        for name in ("scenes", "no-people")
    ]
    sources = [path for pair in zip(*sets, strict=False) for path in pair][:count]
    FOLDER.mkdir(exist_ok=True)
    pillow_heif.register_heif_opener()
    targets = [FOLDER / source.with_suffix(suffix).name for source in sources]
    return list(parallel_map(lambda pair: _made(*pair), zip(sources, targets, strict=True)))


def _made(source, target):
    if not target.exists():
        exif = Image.Exif()
        exif.update({ExifTags.Base.Make: "Phone", ExifTags.Base.Orientation: 1})
        options = {"quality": 92} if target.suffix == ".jpg" else {"quality": 45, "tile_size": 512}
        _enlarged(source).save(target, exif=exif.tobytes(), **options)
    return target


def _enlarged(path):
    small = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    zoom = (12e6 / small[..., 0].size) ** 0.5
    large = cv2.resize(small, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).normal(0, 3.5, (*large.shape[:2], 1))
    return Image.fromarray((large + noise).clip(0, 255).astype(np.uint8))
