"""Everything that an erasure will remove, found before anything is."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from facelens.archive.erasure.likeness import Likeness
from facelens.archive.erasure.models import models_with
from facelens.archive.index import FeatureIndex
from facelens.compute.parallel import parallel_map
from facelens.errors import CannotSearch, DeviceError, ModelError
from facelens.library import erasure
from facelens.library.crops import load_crops
from facelens.library.erasure import Traces
from facelens.library.features import has_features_of_other_models
from facelens.library.people import Who, person_name, require_person
from facelens.library.thumbnails import others_thumbnails
from facelens.progress import Progress, counted
from facelens.vision.faces import Face, whole_frame
from facelens.vision.photos import decode_photo


@dataclass(frozen=True)
class ErasurePlan:
    """`named` faces are the person's. The `unnamed` ones may be, and the likeliest come first.

    `methods` are those whose models go. Unless the library was `searched`, only earlier suggestions were followed.
    """

    person: int
    name: str
    named: int
    methods: list[str]
    searched: bool
    epoch: int = field(repr=False)
    traces: Traces = field(repr=False)

    @property
    def unnamed(self) -> list[int]:
        return list(self.traces.faces)

    def sparing(self, faces: Collection[int]) -> "ErasurePlan":
        """Without those of the `unnamed` faces that the user knows to be somebody else's."""
        return replace(self, traces=replace(self.traces, faces=[each for each in self.unnamed if each not in faces]))


def plan_erasure(index: FeatureIndex, who: Who, search: bool, progress: Progress) -> ErasurePlan:
    epoch = index.library.state().epoch
    with index.library.read() as db:
        person = require_person(db, who)
        name = person_name(db, person)
        named = len(erasure.their_faces(db, person))
        faces = erasure.open_faces(db, person)
        crops = erasure.crops_with_bystanders(db, person)
        thumbnails = dict(others_thumbnails(db, person))
    likeness = _likeness(index, person, name, progress) if search and named else None
    models = models_with(index, person, likeness, progress)
    traces = Traces([face.id for face in faces if face.suggested == person], models=[model.id for model in models])
    if likeness:
        traces = replace(traces, faces=likeness.among(faces, progress))
        traces = _with_bystanders(index, likeness, traces, crops, thumbnails, progress)
    return ErasurePlan(person, name, named, sorted({model.method for model in models}), search, epoch, traces)


def _likeness(index: FeatureIndex, person: int, name: str, progress: Progress) -> Likeness:
    unsearched = f"FaceLens cannot search for the faces of {name} that have no name yet."
    try:
        method = index.default_method()
    except (ModelError, DeviceError) as error:
        raise CannotSearch(f"{unsearched} {error}") from error
    with index.library.read() as db:
        if method.models.built_in and has_features_of_other_models(db, method.models.embedder.identity):
            raise CannotSearch(f"{unsearched} The face models that this library was made with are missing.")
    return Likeness(index, person, progress)


def _with_bystanders(
    index: FeatureIndex,
    likeness: Likeness,
    traces: Traces,
    crops: dict[int, int],
    thumbnails: dict[int, bytes],
    progress: Progress,
) -> Traces:
    def in_crop(face: int) -> list[tuple[int, Face]]:
        with index.library.read() as db:
            stored = load_crops(db, [face]).values()
        return [(crops[face], seen) for crop in stored for seen in likeness.beside(crop.unpack())]

    def in_thumbnail(sighting: int) -> list[int]:
        return [sighting] if likeness.beside(whole_frame(decode_photo(thumbnails[sighting]))) else []

    stage = "Looking for them behind other people"
    behind = counted(parallel_map(in_crop, list(crops)), stage, len(crops), progress)
    bystanders = [each for seen in behind for each in seen]
    shown = counted(parallel_map(in_thumbnail, list(thumbnails)), stage, len(thumbnails), progress)
    return replace(traces, bystanders=bystanders, thumbnails=[each for seen in shown for each in seen])
