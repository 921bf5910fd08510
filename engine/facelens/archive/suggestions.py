"""Working out which unnamed faces belong together and whom they may show, and keeping that up to date."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from sqlite3 import Connection

from facelens.archive.index import FeatureIndex
from facelens.compute.parallel import batches
from facelens.errors import DeviceError, LibraryError, ModelError
from facelens.library import suggestions as stored
from facelens.library.suggestions import UNCLEAR, StoredSuggestion, UnnamedFace
from facelens.methods.embedding import EmbeddingModel
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress, Step, silent
from facelens.recognition.clustering import cluster_faces
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.suggestions import suggest, voters

# The score that links two faces rises with their number, so the groups are made from scratch when that has grown so.
_REGROUP_GROWTH_FACTOR = 1.25
_SAMPLED_PAIRS = 2000
_AUTOMATIC_SHARE_OF_RISK = 0.1
_JUDGED_AT_ONCE = 1024

_GroupSuggestion = tuple[StoredSuggestion, list[UnnamedFace]]


class Freshness(Enum):
    """How long a reader will wait for the groups and suggestions."""

    STORED = auto()
    """Not at all. Those that an answer has overtaken are left out even so."""
    IF_CHEAP = auto()
    """Unless the models are missing, or are other ones than the last."""
    CURRENT = auto()


class Suggester:
    """The one owner of the stored groups and suggestions. Threads may share it."""

    def __init__(self, index: FeatureIndex) -> None:
        self._index = index
        self._working = threading.Lock()

    @contextmanager
    def read(self, freshness: Freshness, progress: Progress = silent) -> Iterator[Connection]:
        """A view of the library in which the suggestions are that fresh."""
        self.refresh(freshness, progress)
        with self._index.library.read() as db:
            yield db

    def refresh(self, freshness: Freshness, progress: Progress = silent) -> None:
        """It is quick if nothing has changed."""
        if freshness is Freshness.IF_CHEAP:
            state = self._state()
            with suppress(ModelError, DeviceError, LibraryError):
                if state.grouped_key and not state.up_to_date and self.same_models():
                    self.refresh(Freshness.CURRENT, progress)
        elif freshness is Freshness.CURRENT:
            # A second thread need not repeat the work.
            while not self._working.acquire(timeout=0.1):
                progress(Step("Grouping faces"))
            try:
                _work_out(self._index, progress)
            finally:
                self._working.release()

    def same_models(self) -> bool:
        """Other models would take hours to describe every face. Only the first real ones are worth that unasked."""
        state = self._state()
        if not state.grouped_key or state.without_models:
            return True
        # The last part names FaceLens's own network, which changes with an upgrade.
        return state.grouped_key.startswith(self._index.method().feature_key.rpartition(" ")[0])

    def _state(self) -> stored.GroupingState:
        with self._index.library.read() as db:
            return stored.grouping_state(db)


def _work_out(index: FeatureIndex, progress: Progress) -> None:
    with index.library.read() as db:
        if not stored.has_unnamed_faces(db):
            return
        state = stored.grouping_state(db)
    key = f"{index.method().feature_key} {index.risk}"
    if state.grouped_key == key and state.up_to_date:
        return
    with index.library.read() as db:
        state = stored.grouping_state(db)
        faces = [face for face in stored.unnamed_faces(db) if not face.tiny]

    from_scratch = state.grouped_key != key or len(faces) > _REGROUP_GROWTH_FACTOR * state.grouped_faces
    if from_scratch:
        _sample_strangers(index, progress)
    groupable = [face for face in faces if not face.alone]
    numbers = {} if from_scratch else {face.id: face.group for face in groupable if face.group is not None}
    if len(numbers) < len(groupable):
        numbers = _group_numbers(index, groupable, numbers, progress)
    groups = defaultdict(list)
    for face in faces:
        # A face that was taken out of its group is a group of its own.
        groups[numbers.get(face.id, -face.id)].append(face)
    groups.pop(UNCLEAR, None)

    recognizer = index.recognizer(progress=progress)
    found = _suggest_for_groups(index, recognizer, list(groups.values()), progress)
    automatic = _automatic_faces(index, recognizer, found, progress)
    grouped_faces = len(faces) if from_scratch else min(len(faces), state.grouped_faces)
    with index.library.write() as db:
        suggestions = _by_face(found, automatic, stored.rejections(db), stored.people_in_photos(db))
        stored.store_groups(db, state._replace(grouped_key=key, grouped_faces=grouped_faces), numbers, suggestions)


def _sample_strangers(index: FeatureIndex, progress: Progress) -> None:
    """Two faces in one photo are nearly always two people, and such people as this library's strangers are."""
    method = index.default_method()
    with index.library.read() as db:
        pairs = stored.pairs_in_photos(db, _SAMPLED_PAIRS)
    features = index.features(method, sorted({face for pair in pairs for face in pair}), progress)
    pairs = [pair for pair in pairs if all(face in features and can_be_judged(features[face]) for face in pair)]
    sides = (method.scorer.templates([features[pair[side]] for pair in pairs]) for side in (0, 1))
    scores = method.scorer.pairs(*sides)
    with index.library.write() as db:
        stored.store_stranger_scores(db, method.feature_key, scores)


def _group_numbers(
    index: FeatureIndex, faces: Sequence[UnnamedFace], earlier: Mapping[int, int], progress: Progress
) -> dict[int, int]:
    """Each face's group, which is numbered after its oldest face."""
    method = index.default_method()
    features = index.features(method, [face.id for face in faces], progress)
    clear = [face for face in faces if face.id in features and can_be_judged(features[face.id])]
    templates = method.scorer.templates([features[face.id] for face in clear])
    known = [earlier.get(face.id) for face in clear]
    found = cluster_faces(method.scorer, templates, [face.photo for face in clear], known, progress)
    return dict.fromkeys(features, UNCLEAR) | {clear[row].id: clear[own[0]].id for own in found for row in own}


def _suggest_for_groups(
    index: FeatureIndex, recognizer: Recognizer, groups: Sequence[list[UnnamedFace]], progress: Progress
) -> list[_GroupSuggestion]:
    if not isinstance(recognizer.model, EmbeddingModel):
        return []
    samples = [voters([face.id for face in group]) for group in groups]
    features = index.features(recognizer.method, [face for own in samples for face in own], progress)
    progress(Step("Looking for known people"))
    polled = [(group, own) for group, own in zip(groups, samples, strict=True) if all(face in features for face in own)]
    polled = [(group, own) for group, own in polled if not group[0].alone or can_be_judged(features[own[0]])]
    if not polled:
        return []
    templates = recognizer.model.templates
    faces = templates.scorer.templates([features[face] for _, own in polled for face in own])
    found = suggest(templates, recognizer.thresholds(), faces, [len(own) for _, own in polled])
    return [
        (StoredSuggestion(person, each.score, each.sure), group)
        for each, (group, _) in zip(found, polled, strict=True)
        if each and (person := recognizer.people[each.person])
    ]


def _automatic_faces(
    index: FeatureIndex, recognizer: Recognizer, found: list[_GroupSuggestion], progress: Progress
) -> set[int]:
    """The suggested faces that need no answer, because each gets that name by itself at a far lower risk."""
    suggested = {face.id: each.person for each, group in found if each.sure for face in group}
    features = index.features(recognizer.method, list(suggested), progress)
    automatic = set()
    for faces in batches(list(features), _JUDGED_AT_ONCE):
        for face, scores in zip(faces, recognizer.scores([features[face] for face in faces]), strict=True):
            verdict = recognizer.judge(features[face], scores, index.risk * _AUTOMATIC_SHARE_OF_RISK)
            if verdict.name and verdict.person == suggested[face]:
                automatic.add(face)
    return automatic


def _by_face(
    found: list[_GroupSuggestion], automatic: set[int], rejected: set[tuple[int, int]], present: set[tuple[int, int]]
) -> dict[int, StoredSuggestion]:
    """A group's suggestion lapses once the user has rejected most of its faces. `present` is (photo, person)."""
    suggestions = {}
    for suggestion, group in sorted(found, key=lambda each: (not each[0].sure, -each[0].score)):
        possible = [face for face in group if (face.id, suggestion.person) not in rejected]
        for face in possible if 2 * len(possible) >= len(group) else ():
            # Nobody is in one photo twice, so the best face keeps the name.
            if (face.photo, suggestion.person) not in present:
                present.add((face.photo, suggestion.person))
                suggestions[face.id] = suggestion._replace(automatic=face.id in automatic)
    return suggestions
