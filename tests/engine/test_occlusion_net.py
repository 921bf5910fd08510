import numpy as np
import pytest
import torch
from torch import nn

from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.base import CLEAR, HeldOut, Samples
from facelens.methods.occlusion_net import OcclusionNet, examples
from facelens.methods.occlusion_net.model import StretchedModel
from facelens.methods.occlusion_net.network import SIZES, DoubleChannel
from facelens.methods.trained.classifier import under
from facelens.recognition.calibration import calibrate
from facelens.vision.detection.refinement import with_reading

PEOPLE = range(1, 9)
BRIEF = {"teacher_epochs": 1, "epochs": 1, "examples": 4, "batch": 2, "rehearsals": 0}


@pytest.fixture(scope="module", autouse=True)
def few_occluders():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(examples, "_OCCLUDERS", 40)
        yield


@pytest.fixture(scope="module")
def built_in():
    return Models.load(None)


def samples_of(method, orl_face, people, photos):
    faces = [orl_face(person, number) for person in people for number in photos]
    return Samples(method.describe(faces), np.arange(len(people)).repeat(len(photos)))


def test_it_learns_to_recognise_covered_faces_and_survives_saving(loaded, orl_face):
    method = OcclusionNet(loaded, settings={"teacher_epochs": 6, "epochs": 1, "batch": 16, "rehearsals": 0})
    steps = []
    model = method.fit(samples_of(method, orl_face, PEOPLE, (1, 2, 3)), steps.append)
    errors = [step.values["error"] for step in steps if step.values and step.stage.startswith("Stage 1")]
    assert len(errors) == 6
    assert errors[-1] < errors[0]
    assert any(step.stage.startswith("Stage 2") for step in steps)
    rng = np.random.default_rng(0)
    probes = method.describe([occlude(orl_face(p, 4), kind, rng) for kind in ("sunglasses", "scarf") for p in PEOPLE])
    scores = model.score(probes)
    assert (scores.argmax(1) == np.tile(np.arange(8), 2)).mean() >= 0.7
    assert method.restore(model.arrays()).score(probes) == pytest.approx(scores, abs=1e-5)
    sunglasses, scarves = model.occlusion(probes).reshape(2, len(PEOPLE), 7, 7).mean(axis=(1, 3))
    assert sunglasses[:3].mean() - sunglasses[4:].mean() > scarves[:3].mean() - scarves[4:].mean()


def test_covered_strangers_are_calibrated_apart(built_in, orl_face):
    method = OcclusionNet(built_in, settings=BRIEF | {"rehearsals": 1})
    model = method.fit(samples_of(method, orl_face, PEOPLE, (1, 2, 3, 4)))
    masked = with_reading(occlude(orl_face(1, 1), "mask", np.random.default_rng(0)))
    clear, covered = map(model.condition, method.describe([orl_face(1, 1), masked]))
    assert clear == CLEAR != covered
    assert not np.allclose(model.held_out(clear).scores, model.held_out(covered).scores, equal_nan=True)


def test_occluders_are_drawn_once_for_all_rehearsals_in_steps_that_can_be_cancelled(built_in, orl_face, monkeypatch):
    drawn, draw, seen = [], examples.draw_occluder, set()
    monkeypatch.setattr(examples, "draw_occluder", lambda kind, rng: drawn.append(kind) or draw(kind, rng))
    method = OcclusionNet(built_in, settings=BRIEF | {"rehearsals": 1})
    method.fit(samples_of(method, orl_face, (1, 2), (1, 2)), lambda step: seen.add(len(drawn)))
    assert seen - {0} == set(range(1, 41))


def test_a_threshold_is_left_below_the_best_possible_score():
    rng = np.random.default_rng(0)
    strangers = HeldOut(np.tanh(rng.standard_t(8, (100, 30)) / 3), np.arange(100) % 30)
    model = StretchedModel(None, np.eye(30), 1.0, {CLEAR: strangers})
    assert np.median(calibrate(30, None, strangers, 0.01).people) > 1
    assert np.median(calibrate(30, None, model.held_out(CLEAR), 0.01).people) < 1


def test_a_few_people_who_look_nothing_alike_do_not_set_a_low_threshold():
    strangers = HeldOut(np.random.default_rng(0).normal(0, 0.1, (50, 10)), np.arange(50) % 10)
    model = StretchedModel(None, np.eye(10), 1.0, {CLEAR: strangers})
    assert calibrate(10, model.prior(CLEAR), model.held_out(CLEAR), 0.01).people == pytest.approx(0.75, abs=0.001)


def test_stage_two_leaves_the_convolutions_alone(built_in, orl_face):
    def weights(epochs):
        method = OcclusionNet(built_in, settings=BRIEF | {"epochs": epochs})
        return under("classifier", method.fit(samples_of(method, orl_face, (1, 2), (1, 2))).arrays())

    short, long = weights(1), weights(3)
    for key in short:
        assert np.array_equal(short[key], long[key]) == (".convolutions." in key), key


def test_dropped_regions_have_no_say_and_alpha_mixes_the_channels():
    torch.manual_seed(0)
    size = SIZES["compact"]
    network = DoubleChannel(size, 2).eval()
    faces, heads = (torch.rand(1, 3, side, side) for side in (size.region_side, size.residual_side))
    altered = faces.clone()
    altered[..., -2:, :] = 0
    all_but_top_row = (torch.arange(49) >= 7)[None]
    with torch.no_grad():
        outputs = network(faces, heads, all_but_top_row)
        assert torch.allclose(network(altered, heads, all_but_top_row).regions, outputs.regions)
        nothing = torch.zeros_like(all_but_top_row)
        assert not torch.allclose(network(altered, heads, nothing).regions, network(faces, heads, nothing).regions)
        assert torch.allclose(network(faces, heads, ~nothing).fused(0.65), outputs.residual, atol=1e-6)
    assert torch.allclose(outputs.fused(1), outputs.regions, atol=1e-6)
    assert torch.allclose(outputs.fused(0), outputs.residual, atol=1e-6)


def test_the_full_size_network_trains_for_a_few_steps(built_in, orl_face):
    method = OcclusionNet(built_in, "paper", BRIEF | {"examples": 2})
    samples = samples_of(method, orl_face, (1, 2), (1,))
    steps = []
    model = method.fit(samples, steps.append)
    assert len([step for step in steps if step.values]) == 2
    assert np.isfinite(model.centres).all()
    network = model.classifier.network
    kinds = [type(layer) for layer in network.regions.convolutions]
    assert (kinds.count(nn.Conv2d), kinds.count(nn.MaxPool2d)) == (12, 4)
    layers = [name for name, layer in network.residual.named_modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    assert sum("shortcut" not in name for name in layers) == 102
