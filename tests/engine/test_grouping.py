import numpy as np
import pytest

from facelens.features.models import Models
from facelens.methods.embedding import Embedding
from facelens.recognition import clustering as grouping
from facelens.recognition.clustering import cluster_faces, reflections
from tests.support.vectors import COSINE, as_features, as_templates


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def made_up(labels, shared=0.0):
    """Faces of one person score about 0.8. `shared` is what everybody has in common."""
    rng = np.random.default_rng(0)
    people = unit(unit(rng.normal(size=(max(labels) + 1, 128))) + shared * unit(rng.normal(size=(1, 128))))
    return as_templates(unit(people[labels] + 0.5 * unit(rng.normal(size=(len(labels), 128)))))


def as_people(groups, labels):
    return sorted(sorted({labels[face] for face in group}) for group in groups)


def test_batches_and_earlier_groups_give_the_same_people(monkeypatch):
    monkeypatch.setattr(grouping, "_BATCH", 50)
    labels = np.random.default_rng(1).permutation([0] * 100 + list(range(1, 21)) * 5 + list(range(21, 60))).tolist()
    vectors, photos = made_up(labels), range(len(labels))
    groups = cluster_faces(COSINE, vectors, photos)
    assert as_people(groups, labels) == [[person] for person in range(60)]
    earlier = labels[:150] + [None] * (len(labels) - 150)
    assert sorted(cluster_faces(COSINE, vectors, photos, earlier)) == sorted(groups)


def test_a_chain_of_faces_between_two_people_does_not_join_them():
    labels = [0] * 20 + [1] * 20
    vectors = made_up(labels)
    chain = as_templates(unit(np.linspace(vectors[0, :128], vectors[-1, :128], 6)))
    groups = cluster_faces(COSINE, np.concatenate([vectors, chain]), range(46))
    assert as_people([[face for face in group if face < 40] for group in groups if group[0] < 40], labels) == [[0], [1]]


def test_people_who_all_look_alike_to_the_model_stay_apart_and_one_person_stays_whole():
    labels = list(range(8)) * 10
    assert len(cluster_faces(COSINE, made_up(labels, shared=1.25), range(80))) == 8
    assert len(cluster_faces(COSINE, made_up([0] * 80), range(80))) == 1
    assert cluster_faces(COSINE, np.empty((0, 128)), []) == []


def test_a_collage_splits_nobody_but_twins_who_share_most_photos_stay_apart():
    faces = made_up([0] * 12)
    assert any({0, 1, 2, 3} <= set(group) for group in cluster_faces(COSINE, faces[:7], [0, 1, 2, 3, 9, 9, 9]))
    assert len(cluster_faces(COSINE, faces, list(range(6)) * 2, [0] * 6 + [1] * 6)) == 2


@pytest.mark.parametrize("folder", ["models", "dlib_models", None])
def test_no_embedder_mixes_real_people(request, orl_face, folder):
    loaded = Models.load(folder and request.getfixturevalue(folder))
    shots = [(person, number) for person in range(2, 8) for number in (1, 2, 3)]
    method = Embedding(loaded)
    faces = method.scorer.templates(method.describe([orl_face(*shot) for shot in shots]))
    groups = cluster_faces(method.scorer, faces, range(len(shots)))
    assert all(len(people) == 1 for people in as_people(groups, [person for person, _ in shots]))
    assert len(groups) <= (15 if loaded.built_in else 7)


def spoilt(people, likeness, ruin):
    """Poor faces whose damage gives them `likeness` in common, and which has the cosine `ruin` with a ruined face."""
    rng = np.random.default_rng(1)
    damage = ruin * np.full((1, 128), 128**-0.5) + np.sqrt(1 - ruin**2) * unit(rng.normal(size=(1, 128)))
    vectors = unit(np.sqrt(likeness) * damage + np.sqrt(1 - likeness) * unit(rng.normal(size=(people, 128))))
    return COSINE.templates(as_features(vectors, quality=0.85))


@pytest.mark.parametrize(("likeness", "ruin"), [(0.35, 0.45), (0.85, 0.95)])
def test_strangers_who_were_spoilt_alike_form_no_group_among_sound_faces(likeness, ruin):
    sound = made_up(list(range(100)) * 4)
    groups = cluster_faces(COSINE, np.concatenate([spoilt(80, likeness, ruin), sound]), range(480))
    assert sorted(map(len, groups)) == [1] * 80 + [4] * 100


def test_one_persons_poor_faces_are_not_taken_for_such_a_crowd():
    faces = np.concatenate([spoilt(25, 0.6, 0.1), made_up(list(range(100)))])
    assert list(range(25)) in cluster_faces(COSINE, faces, range(125))


def test_a_reflection_is_told_from_a_twin_and_from_a_face_in_another_photo():
    first, other, third = made_up([0, 1, 2])[:, :128]
    faces = as_templates(np.array([first, other, first, 0.7 * first + 0.71 * third, other, other]))
    photos = np.array([5, 5, 5, 5, 5, 7])
    assert np.flatnonzero(reflections(COSINE, faces, photos, np.array([80, 100, 100, 80, 98, 50]))).tolist() == [0]
