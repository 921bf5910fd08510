from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage, QPainter

from facelens.features.occluders import occlude
from facelens.features.occlusion import region_grid
from facelens.vision.detection.refinement import with_reading
from facelens.vision.faces import Face, Reading, detection_from_box
from facelens_ui.figures.cover import save_cover_map
from facelens_ui.widgets.cover_overlay import cover_text, paint_cover
from facelens_ui.widgets.images import to_pixels, to_qimage


def painted(face):
    image = to_qimage(np.zeros((300, 300, 3), np.uint8))
    with QPainter(image) as painter:
        paint_cover(painter, face)
        assert painter.transform().isIdentity()
    return to_pixels(image)


def test_covered_regions_are_hatched_where_they_lie_in_the_photo(qapp):
    cover = np.zeros((7, 7))
    cover[5, 1] = 1
    reading = Reading(9.0, cover, np.zeros(0), 1.0)
    face = Face(np.zeros((100, 100, 3), np.uint8), detection_from_box((0, 0, 100, 100)), 2.0, (50, 40), reading)
    pixels, corners = painted(face), region_grid(face)

    def inside(row, column):
        x, y = np.rint(corners[row : row + 2, column : column + 2].mean((0, 1))).astype(int)
        return pixels[y - 5 : y + 5, x - 5 : x + 5, 0]

    assert inside(5, 1).min() > 0
    assert np.ptp(inside(5, 1)) > 60, "a line crosses the tint"
    assert not inside(1, 5).any()
    assert not painted(replace(face, reading=None)).any()
    clear = replace(face, reading=replace(reading, occlusion=cover * 0))
    assert (cover_text(face), cover_text(clear)) == ("2% covered", "Not covered")


def test_a_map_is_saved_as_a_picture(themed, loaded, orl_face, tmp_path):
    masked = with_reading(occlude(orl_face(1, 1), "mask", np.random.default_rng(0)))
    save_cover_map(masked, tmp_path / "map.png")
    pixels = to_pixels(QImage(str(tmp_path / "map.png"))).astype(int)
    plain, mapped = np.array_split(pixels[..., 0] - pixels[..., 2] > 40, 2, axis=1)
    assert not plain.any()
    assert mapped.mean() > 0.03
