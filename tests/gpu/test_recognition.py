"""Whole methods on the device, through the same interface as the application."""

import importlib
from dataclasses import replace

import numpy as np
import pytest

from facelens.compute.device import CPU, to_numpy
from facelens.features.models import Models
from facelens.features.pca import fit_pca
from facelens.methods.base import Samples
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import method_class
from facelens.vision.detection.network import KINDS
from facelens.vision.faces import Reading, whole_frame
from facelens.vision.photos import Photo
from tests.gpu.pictures import sittings


def people(count, photos):
    """The face network runs on the CPU alone, so they come already read."""
    pictures, labels = sittings(count, photos, 48)
    reading = Reading(9.0, np.zeros((7, 7), np.float32), np.zeros((3, 1 + KINDS), np.float32), 1.0)
    faces = [whole_frame(Photo.from_pixels(np.dstack([picture] * 3))) for picture in pictures]
    return [replace(face, reading=reading) for face in faces], labels


@pytest.mark.parametrize("name", ["embedding", "sift", "sift-ritf"])
def test_a_library_enrolled_on_one_device_works_on_the_other(gpu, name):
    faces, labels = people(8, 2)
    names = [f"Person {label}" for label in labels[::2]]
    methods = {device: method_class(name)(Models.load(None, device)) for device in (CPU, gpu)}
    features = {device: method.describe(faces) for device, method in methods.items()}
    assert methods[CPU].feature_key == methods[gpu].feature_key

    def scores(enrolled_on, searched_on):
        recognizer = Recognizer.fit(methods[searched_on], features[enrolled_on][::2], names)
        return recognizer.scores(features[searched_on][1:8:2])

    expected = scores(CPU, CPU)
    for found in (scores(CPU, gpu), scores(gpu, CPU)):
        assert found.argmax(axis=1).tolist() == [0, 1, 2, 3]
        np.testing.assert_allclose(found.diagonal(), expected.diagonal(), rtol=0.1)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_pca_finds_the_same_components(gpu, shape):
    vectors = np.random.default_rng(0).standard_normal(shape, np.float32) * np.linspace(
        3, 1, shape[1], dtype=np.float32
    )
    ours, theirs = fit_pca(gpu.xp.asarray(vectors), 0.9), fit_pca(vectors, 0.9)
    np.testing.assert_allclose(to_numpy(ours.variances), theirs.variances, rtol=1e-3)
    # An axis may point either way.
    np.testing.assert_allclose(np.abs((to_numpy(ours.axes) * theirs.axes).sum(axis=0)), 1, atol=1e-3)


def test_a_network_trained_on_the_device_is_restored_on_the_cpu(gpu):
    faces, labels = people(5, 4)
    settings = {"epochs": 12, "size": 24, "width": 8, "augment": 0, "rehearsals": 0}
    method, on_cpu = (method_class("ensemble-cnn")(Models.load(None, each), settings=settings) for each in (gpu, CPU))
    features = method.describe(faces)
    model = method.fit(Samples(features, labels))
    scores = on_cpu.restore(model.arrays()).score(features)
    assert (scores.argmax(axis=1) == labels).mean() >= 0.9
    np.testing.assert_allclose(scores, model.score(features), atol=0.05)
    assert gpu.offloads("Training") == importlib.import_module("torch").cuda.is_available()
