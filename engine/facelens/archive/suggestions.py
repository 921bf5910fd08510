"""Working out which unnamed faces belong together and whom they may show, and keeping that up to date."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from sqlite3 import Connection

import numpy as np

from facelens.archive.evidence import Evidence, take_snapshot
from facelens.archive.grouping import event_marks, regroup
from facelens.archive.index import FeatureIndex
from facelens.errors import DeviceError, LibraryError, ModelError
from facelens.library import suggestions as stored
from facelens.library.suggestions import StoredSuggestions
from facelens.progress import Progress, Step, silent
from facelens.recognition.context import Unnamed
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.shortlists import NOBODY, shortlists
from facelens.recognition.suggestions import suggest

# The score that links two faces rises with their number, so the groups are made from scratch when that has grown so.
_REGROUP_GROWTH_FACTOR = 1.25
# They also are when the library has shown that a false match at that score is so many times rarer or commoner.
_REGROUP_RARITY_FACTOR = 4
_SAMPLED_PAIRS = 2000
_AUTOMATIC_SHARE_OF_RISK = 0.1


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
        earlier = stored.stored_groups(db)
    snapshot = take_snapshot(index)
    rows = np.flatnonzero(snapshot.unnamed & ~snapshot.scenery.places.tiny)
    from_scratch = state.grouped_key != key or len(rows) > _REGROUP_GROWTH_FACTOR * state.grouped_faces
    if from_scratch:
        _sample_companions(index, progress)

    evidence = Evidence.gather(index, snapshot, progress)
    scorer = evidence.people.scorer if evidence.people else index.default_method().scorer
    threshold = scorer.impostors.threshold(1, DEFAULT_RISK)
    from_scratch |= abs(threshold - state.grouped_threshold) > scorer.impostors.step(_REGROUP_RARITY_FACTOR)
    if from_scratch:
        state = state._replace(grouped_key=key, grouped_faces=len(rows), grouped_threshold=threshold)

    ids = evidence.ids[rows]
    faces = index.face_set(ids, progress)
    marks = event_marks(evidence.ids, evidence.seen)[rows]
    some = ~snapshot.alone[rows]
    seen = evidence.seen[rows[some]]
    groups = regroup(scorer, ids[some], faces[some], seen, marks[some], None if from_scratch else earlier, progress)

    progress(Step("Looking for known people"))
    fit = faces.suggestible
    unnamed = evidence.unnamed(rows[fit], faces[fit], groups)
    suggestions = _suggestions(index, evidence, rows[fit], unnamed)
    with index.library.write() as db:
        stored.store_groups(db, state._replace(grouped_faces=min(len(rows), state.grouped_faces)), groups, suggestions)


def _sample_companions(index: FeatureIndex, progress: Progress) -> None:
    """Two faces in one photo are nearly always two people, and such people as this library's strangers are."""
    method = index.default_method()
    with index.library.read() as db:
        pairs = np.array(stored.pairs_in_photos(db, _SAMPLED_PAIRS), int).reshape(-1, 2)
    first, second = (index.face_set(side, progress) for side in pairs.T)
    judged = first.judged & second.judged
    scores = method.scorer.pairs(first.templates[judged], second.templates[judged])
    with index.library.write() as db:
        stored.store_stranger_scores(db, method.feature_key, scores)


def _suggestions(index: FeatureIndex, evidence: Evidence, rows: np.ndarray, unnamed: Unnamed) -> StoredSuggestions:
    if evidence.people is None or not len(rows):
        return StoredSuggestions(*np.empty((len(StoredSuggestions._fields), 0), int))
    memory = index.memory
    ids = evidence.ids[rows]
    memory.shortlists = lists = shortlists(evidence.people.templates, ids, unnamed.faces, memory.shortlists)
    strict = evidence.recognizer.thresholds(risk=index.risk * _AUTOMATIC_SHARE_OF_RISK)
    found = suggest(evidence.people, unnamed, lists, strict, evidence.rejections(rows))
    people = np.array(evidence.recognizer.people)[found.people]
    columns = (ids, people, np.rint(1000 * found.scores), found.sure, found.automatic, found.basis)
    return StoredSuggestions(*(column[found.people != NOBODY] for column in columns))
