"""Working out which unnamed faces belong together, and whom they may show."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.library import clusters as stored
from facelens.library.clusters import UnnamedFace
from facelens.library.faces import enrolled_faces
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress, Step, counted, silent
from facelens.recognition.calibration import prior_threshold
from facelens.recognition.clustering import cluster_faces
from facelens.workflows.workspace import Workspace

Vote = tuple[str, float]

# The score that links two faces rises with their number, so the groups are made afresh when that has grown so much.
_REGROUP_GROWTH = 1.25
_VOTERS = 5
_FACES_AT_ONCE = 512
_PROBES_AT_ONCE = 32
# In tail lengths: a person's mean face may score this much higher than any one of their faces.
_MEAN_GAIN = 3.0


def refresh_suggestions(workspace: Workspace, progress: Progress = silent) -> None:
    """Bring groups and suggestions up to date with the library, which is quick if they already are."""
    with workspace.library.read() as db:
        state, unnamed = stored.cluster_state(db), stored.count_unnamed(db)
    if not unnamed:
        return
    method = workspace.method()
    key = f"{method.feature_key} {workspace.risk}"
    if (state.key, state.sorted_activity) == (key, state.activity):
        return
    with workspace.library.read() as db:
        state, faces, enrolled = stored.cluster_state(db), stored.unnamed_faces(db), enrolled_faces(db)
    features = light_features(workspace, progress)
    faces = [face for face in faces if face.id in features]

    afresh = state.key != key or len(faces) > _REGROUP_GROWTH * state.afresh
    joinable = [face for face in faces if not face.alone]
    vectors = vectors_of(features, [face.id for face in joinable])
    earlier = None if afresh else [face.group for face in joinable]
    found = cluster_faces(method.models.embedder, vectors, [face.photo for face in joinable], earlier, progress)
    groups = [[joinable[index] for index in group] for group in found]
    numbers = {face.id: group[0].id for group in groups for face in group}

    groups += [[face] for face in faces if face.alone]
    names = {face: name for face, name in enrolled if face in features}
    state = state._replace(key=key, afresh=len(faces) if afresh else min(len(faces), state.afresh))
    votes = _votes(workspace, features, names, _voters(*groups), progress)
    ballots = [[votes[face] for face in _voters(group)] for group in groups]
    with workspace.library.write() as db:
        suggestions = _suggest(groups, ballots, stored.rejected_names(db), stored.names_in_photos(db))
        stored.store_clusters(db, state, numbers, suggestions)


def light_features(workspace: Workspace, progress: Progress) -> dict[int, Features]:
    """The features of every face that is enrolled or can be clustered."""
    with workspace.library.read() as db:
        faces = stored.comparable_faces(db)
    return workspace.index.remember(workspace.method(), faces, progress)


def plain_recognizer(workspace: Workspace, progress: Progress = silent) -> Recognizer:
    """From the features that every face already has, which name fewer covered faces."""
    with workspace.library.read() as db:
        names = dict(enrolled_faces(db))
    known = workspace.index.features(workspace.method(), list(names), progress)
    return Recognizer.fit(workspace.method(), list(known.values()), [names[face] for face in known], workspace.risk)


def vectors_of(features: Mapping[int, Features], faces: Sequence[int]) -> np.ndarray:
    return np.array([features[face]["vector"] for face in faces])


def _voters(*groups: list[UnnamedFace]) -> list[int]:
    """A sample of each group. Hashing the ids spreads it over the group, and mostly keeps it as the group grows."""
    shuffled = (sorted((face.id for face in group), key=lambda n: n * 2654435761 % 2**32) for group in groups)
    return [face for own in shuffled for face in own[:_VOTERS]]


def _floor(workspace: Workspace, names: Mapping[int, str]) -> float:
    """A face that scores less against each of a person's faces cannot be recognised as them."""
    scale = workspace.models.embedder.scale
    return prior_threshold(scale, max(len(set(names.values())), 1), workspace.risk) - _MEAN_GAIN * scale.tail


def _suggest(
    groups: list[list[UnnamedFace]],
    ballots: list[list[Vote | None]],
    rejected: set[tuple[int, str]],
    present: set[tuple[int, str]],
) -> dict[int, Vote]:
    """A group is suggested as the person whom half of its sample are recognised as."""
    offers = []
    for group, ballot in zip(groups, ballots, strict=True):
        if not (cast := [vote for vote in ballot if vote]):
            continue
        ((name, support),) = Counter(name for name, _ in cast).most_common(1)
        possible = [face for face in group if (face.id, name) not in rejected]
        if 2 * support >= len(ballot) and 2 * len(possible) >= len(group):
            offers.append((round(max(score for voted, score in cast if voted == name), 3), name, possible))
    suggestions = {}
    for score, name, possible in sorted(offers, key=lambda offer: -offer[0]):
        for face in possible:
            # Nobody is in one photo twice, so the best face keeps the name.
            if (face.photo, name) not in present:
                present.add((face.photo, name))
                suggestions[face.id] = (name, score)
    return suggestions


def _votes(
    workspace: Workspace,
    features: dict[int, Features],
    names: dict[int, str],
    probes: list[int],
    progress: Progress,
) -> dict[int, Vote | None]:
    """Whom each probe is recognised as. After a confirmation, only those that it could affect are judged again."""
    memory = workspace.index.memory
    earlier, cached = memory.voted_with, memory.votes
    changed = {name for _, name in earlier.items() ^ names.items()}
    kept = [face for face in probes if face in cached]
    votes = {face: vote for face in kept if not ((vote := cached[face]) and vote[0] in changed)}
    added = [face for face, name in names.items() if earlier.get(face) != name]
    fresh = [face for face in probes if face not in votes]

    method, floor = workspace.method(), _floor(workspace, names)
    doubtful = _near(method, features, list(votes), added, floor, progress)
    doubtful += _near(method, features, fresh, list(names), floor, progress)
    votes |= dict.fromkeys(fresh)
    if doubtful:
        recognizer = Recognizer.fit(method, [features[face] for face in names], list(names.values()), workspace.risk)
        for batch in batches(doubtful, _PROBES_AT_ONCE):
            progress(Step("Looking for known people"))
            verdicts = zip(batch, recognizer.identify([features[face] for face in batch]), strict=True)
            votes |= {face: (verdict.name, verdict.score) if verdict.name else None for face, verdict in verdicts}
    memory.voted_with, memory.votes = names, votes
    return votes


def _near(
    method: Method,
    features: dict[int, Features],
    probes: list[int],
    others: list[int],
    floor: float,
    progress: Progress,
) -> list[int]:
    """The probes that reach `floor` against any of `others`, and the covered ones, which are scored otherwise."""
    if not probes or not others:
        return []
    similarity = method.models.embedder.similarity
    parts = [vectors_of(features, part) for part in batches(others, 4 * _FACES_AT_ONCE)]

    def near(batch: Sequence[int]) -> list[int]:
        vectors = vectors_of(features, batch)
        best = np.max([similarity(vectors, part).max(axis=1) for part in parts], axis=0)
        return [face for face, score in zip(batch, best, strict=True) if score >= floor or "hidden" in features[face]]

    work = batches(probes, _FACES_AT_ONCE)
    found = counted(parallel_map(near, work), "Looking for known people", len(work), progress)
    return [face for own in found for face in own]
