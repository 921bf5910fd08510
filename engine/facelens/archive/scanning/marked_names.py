"""The names that other programs have marked in a photo, checked against its faces and the people who are known."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facelens.archive.index import FeatureIndex
from facelens.library import photo_files
from facelens.library.erased import is_barred
from facelens.library.faces import FaceRecord, PackedFace, faces_in_photo
from facelens.library.file_names import file_name
from facelens.metadata.xmp.regions import Conflict, PhotoXmp, Region, coincides, pair_up
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.names import name_key
from facelens.vision.faces import Box, detection_from_box
from facelens.vision.photos import Photo


@dataclass(frozen=True)
class MarkedNames:
    """`faces` are cut where a region has no detected one, and `erased` are the regions with an erased person's name.

    The regions are `complete` if a sidecar holds every name there is. `problem` says what could not be read.
    """

    regions: Sequence[Region]
    faces: Sequence[PackedFace]
    erased: Sequence[Box]
    complete: bool
    problem: str | None


class NameReader:
    """For one scan, which checks names against the people as they were when it began. Threads may share it."""

    def __init__(self, index: FeatureIndex) -> None:
        self._index = index
        self._method = index.default_method()
        self._recognizer: Recognizer | None = None
        self._lock = threading.Lock()

    def read(
        self,
        path: Path,
        xmp: PhotoXmp,
        photo: Callable[[], Photo],
        found: Sequence[PackedFace],
        stored: Sequence[FaceRecord],
        erased: Sequence[Box],
        replaced: str | None,
    ) -> MarkedNames:
        """The photo's faces were just `found`, are `stored` or were `erased`. It may have `replaced` another digest."""
        places = [face.detection for face in stored if face.seen] + [face.in_photo for face in found]
        places += map(detection_from_box, erased)
        taken = [place.box for place in places] + [face.box for face in stored]
        unmatched = [region for region in xmp.regions(places)[0] if not coincides(region.box, taken)]
        missed = [self._index.models.detector.face_in(photo(), region.box) for region in unmatched]
        marked = self._index.pack(missed)
        regions, problem = xmp.regions(places + [face.in_photo for face in missed if face.detection.confidence])
        banned = []
        if regions:
            with self._index.library.read() as db:
                banned = [each for each in regions if any(is_barred(db, name) for name in each.names)]
            regions = [region for region in regions if region not in banned]
            probes = self._probes(regions, [*found, *marked], stored)
            regions = self._checked_against_people(regions, probes)
            if replaced:
                regions = self._checked_against_replaced(regions, probes, path, replaced)
        newly_erased = [region.box for region in banned if not coincides(region.box, erased)]
        complete = bool(xmp.sidecar) and not problem
        note = f"{problem} No names were taken from it." if problem else xmp.picasa.problem
        return MarkedNames(regions, marked, newly_erased, complete, note)

    def _probes(
        self, regions: list[Region], faces: Sequence[PackedFace], stored: Sequence[FaceRecord]
    ) -> dict[int, Features]:
        """The features of the face in each region, by the region's index. A named face needs no check."""
        kept = self._index.features(self._method, [face.id for face in stored if not face.named])
        candidates = [(face.in_photo.box, face.features[self._method.feature_key]) for face in faces]
        candidates += [(face.box, kept[face.id]) for face in stored if face.id in kept]
        pairs = pair_up([region.box for region in regions], [box for box, _ in candidates])
        return {region: candidates[face][1] for region, face in pairs.items()}

    def _checked_against_people(self, regions: list[Region], probes: dict[int, Features]) -> list[Region]:
        with self._lock:
            self._recognizer = self._recognizer or self._index.recognizer()
        verdicts = zip(probes, self._recognizer.identify(list(probes.values())), strict=True)
        others = {row for row, each in verdicts if each.name and name_key(each.name) not in _keys(regions[row])}
        return _with_conflict(regions, others, Conflict.SOMEONE_ELSE)

    def _checked_against_replaced(
        self, regions: list[Region], probes: dict[int, Features], path: Path, replaced: str
    ) -> list[Region]:
        """A sidecar that stayed while its photo was overwritten speaks of the earlier photo's faces."""
        with self._index.library.read() as db:
            earlier = photo_files.content(db, replaced)
            faces = faces_in_photo(db, earlier[0]) if earlier else []
            said = {name_key(own.name): face.id for face in faces if (own := file_name(db, face.id, path)) and own.name}
        features = self._index.features(self._method, list(said.values()))
        scorer = self._method.scorer
        needed = scorer.impostors.threshold(1, self._index.risk)
        stale = set()
        for row, probe in probes.items():
            before = [features[said[key]] for key in _keys(regions[row]) if said.get(key) in features]
            if before and scorer(scorer.templates([probe]), scorer.templates(before)).max() < needed:
                stale.add(row)
        return _with_conflict(regions, stale, Conflict.REPLACED)


def _keys(region: Region) -> set[str]:
    return set(map(name_key, region.names))


def _with_conflict(regions: list[Region], rows: set[int], conflict: Conflict) -> list[Region]:
    return [
        replace(each, conflict=each.conflict or conflict) if row in rows else each for row, each in enumerate(regions)
    ]
