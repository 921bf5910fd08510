"""Working out which unnamed faces belong together, and whom they may show."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from facelens.errors import DeviceError, LibraryError, ModelError
from facelens.library import suggestions as stored
from facelens.library.suggestions import UNCLEAR, StoredSuggestion, UnnamedFace
from facelens.methods.embedding import EmbeddingModel
from facelens.progress import Progress, Step, silent
from facelens.recognition.clustering import cluster_faces
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.suggestions import beyond_doubt, suggest, voters
from facelens.workflows.workspace import Workspace

# The score that links two faces rises with their number, so the clusters are made afresh when that has grown so much.
_REGROUP_GROWTH = 1.25
_SAMPLED_PAIRS = 2000
# A face is named automatically at a risk that is so many times lower than the user's.
_AUTOMATIC_TIMES = 10


def refresh_suggestions(workspace: Workspace, progress: Progress = silent) -> None:
    """Bring groups and suggestions up to date with the library, which is quick if they already are."""
    while not workspace.index.sorting.acquire(timeout=0.1):
        progress(Step("Sorting"))
    try:
        _refresh(workspace, progress)
    finally:
        workspace.index.sorting.release()


def may_sort_unasked(workspace: Workspace) -> bool:
    """Other models than the last would take hours to describe every face, which is worth it only for the first ones."""
    with workspace.library.read() as db:
        key = stored.cluster_state(db).key
        if stored.sorted_without_models(db):
            return True
    # The part that names FaceLens's own network changes with an upgrade.
    return not key or key.startswith(workspace.method().feature_key.rpartition(" ")[0])


def refresh_if_cheap(workspace: Workspace, progress: Progress = silent) -> None:
    """No model is loaded if nothing has changed, and none is missed if it cannot be."""
    with workspace.library.read() as db:
        state = stored.cluster_state(db)
    with suppress(ModelError, DeviceError, LibraryError):
        if state.key and state.activity != state.sorted_activity and may_sort_unasked(workspace):
            refresh_suggestions(workspace, progress)


def _refresh(workspace: Workspace, progress: Progress) -> None:
    with workspace.library.read() as db:
        state, unnamed = stored.cluster_state(db), stored.count_unnamed(db)
    if not unnamed:
        return
    key = f"{workspace.method().feature_key} {workspace.risk}"
    if (state.key, state.sorted_activity) == (key, state.activity):
        return
    with workspace.library.read() as db:
        state, faces = stored.cluster_state(db), stored.unnamed_faces(db)
    faces = [face for face in faces if not face.tiny]
    afresh = state.key != key or len(faces) > _REGROUP_GROWTH * state.afresh
    numbers = {face.id: face.group for face in faces if face.group is not None and not afresh and not face.alone}
    if afresh:
        _sample_strangers(workspace, progress)
    if any(face.id not in numbers and not face.alone for face in faces):
        numbers = _clustered(workspace, [face for face in faces if not face.alone], numbers, progress)

    groups = defaultdict(list)
    for face in faces:
        # A face that was taken out of its group is a group of its own.
        groups[numbers.get(face.id, -face.id)].append(face)
    groups.pop(UNCLEAR, None)
    offers = _offers(workspace, list(groups.values()), progress)
    state = state._replace(key=key, afresh=len(faces) if afresh else min(len(faces), state.afresh))
    automatic = _automatic(workspace, offers, progress)
    with workspace.library.write() as db:
        suggestions = _settled(offers, automatic, stored.rejected_names(db), stored.names_in_photos(db))
        stored.store_clusters(db, state, numbers, suggestions)


def _sample_strangers(workspace: Workspace, progress: Progress) -> None:
    """Two faces in one photo are nearly always two people, and such people as this library's strangers are."""
    method = workspace.index.default_method()
    with workspace.library.read() as db:
        pairs = stored.pairs_in_photos(db, _SAMPLED_PAIRS)
    features = workspace.index.features(method, sorted({face for pair in pairs for face in pair}), progress)
    pairs = [pair for pair in pairs if all(face in features and can_be_judged(features[face]) for face in pair)]
    scores = method.scorer.pairs(
        *(method.scorer.templates([features[pair[side]] for pair in pairs]) for side in (0, 1))
    )
    with workspace.library.write() as db:
        stored.store_stranger_scores(db, method.feature_key, scores)


def _clustered(
    workspace: Workspace, faces: Sequence[UnnamedFace], earlier: Mapping[int, int], progress: Progress
) -> dict[int, int]:
    """Each face's cluster, which is known by its oldest face."""
    method = workspace.index.default_method()
    features = workspace.index.features(method, [face.id for face in faces], progress)
    clear = [face for face in faces if face.id in features and can_be_judged(features[face.id])]
    templates = method.scorer.templates([features[face.id] for face in clear])
    known = [earlier.get(face.id) for face in clear]
    found = cluster_faces(method.scorer, templates, [face.photo for face in clear], known, progress)
    return dict.fromkeys(features, UNCLEAR) | {clear[index].id: clear[own[0]].id for own in found for index in own}


def _offers(
    workspace: Workspace, groups: Sequence[list[UnnamedFace]], progress: Progress
) -> list[tuple[StoredSuggestion, list[UnnamedFace]]]:
    recognizer = workspace.index.recognizer(progress=progress)
    if not isinstance(recognizer.model, EmbeddingModel):
        return []
    samples = [voters([face.id for face in group]) for group in groups]
    features = workspace.index.features(recognizer.method, [face for own in samples for face in own], progress)
    progress(Step("Looking for known people"))
    polled = [(group, own) for group, own in zip(groups, samples, strict=True) if all(face in features for face in own)]
    polled = [(group, own) for group, own in polled if not group[0].alone or can_be_judged(features[own[0]])]
    if not polled:
        return []
    templates = recognizer.model.templates
    faces = templates.scorer.templates([features[face] for _, own in polled for face in own])
    found = suggest(templates, recognizer.thresholds(), faces, [len(own) for _, own in polled])
    return [
        (StoredSuggestion(recognizer.names[each.person], each.score, each.sure), group)
        for each, (group, _) in zip(found, polled, strict=True)
        if each
    ]


def _automatic(
    workspace: Workspace, offers: list[tuple[StoredSuggestion, list[UnnamedFace]]], progress: Progress
) -> set[int]:
    """The suggested faces that need no answer."""
    suggested, found = defaultdict[str, list[int]](list), set[int]()
    for offer, group in offers:
        suggested[offer.name] += [face.id for face in group if offer.sure]
    recognizer = workspace.index.recognizer()
    if not isinstance(recognizer.model, EmbeddingModel):
        return found
    features = workspace.index.features(recognizer.method, [f for own in suggested.values() for f in own], progress)
    templates, strict = recognizer.model.templates, recognizer.thresholds(risk=workspace.risk / _AUTOMATIC_TIMES)
    for person, name in enumerate(recognizer.names):
        if faces := [face for face in suggested.get(name, ()) if face in features and can_be_judged(features[face])]:
            own = templates.scorer.templates([features[face] for face in faces])
            found.update(itertools.compress(faces, beyond_doubt(templates, strict, own, person)))
    return found


def _settled(
    offers: list[tuple[StoredSuggestion, list[UnnamedFace]]],
    automatic: set[int],
    rejected: set[tuple[int, str]],
    present: set[tuple[int, str]],
) -> dict[int, StoredSuggestion]:
    """By face. An offer lapses once the user has rejected most of its group."""
    suggestions = {}
    for offer, group in sorted(offers, key=lambda each: (not each[0].sure, -each[0].score)):
        possible = [face for face in group if (face.id, offer.name) not in rejected]
        for face in possible if 2 * len(possible) >= len(group) else ():
            # Nobody is in one photo twice, so the best face keeps the name.
            if (face.photo, offer.name) not in present:
                present.add((face.photo, offer.name))
                suggestions[face.id] = offer._replace(automatic=True) if face.id in automatic else offer
    return suggestions
