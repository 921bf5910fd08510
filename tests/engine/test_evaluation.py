"""Splits, pairs files, metrics, and the workflow that uses them."""

import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facelens.errors import FaceLensError, UsageError
from facelens.evaluation import metrics
from facelens.evaluation.configurations import configuration_choices, configurations
from facelens.evaluation.dataset import Dataset
from facelens.evaluation.occlusions import occlusions
from facelens.evaluation.pairs_file import parse_pairs, read_pairs
from facelens.evaluation.protocols import evaluate_pairs, evaluate_splits, load_pairs
from facelens.evaluation.results import wrong_cases
from facelens.evaluation.splits import SplitPlan
from tests.support.people_folders import people_folder


@pytest.fixture
def folder(orl, tmp_path):
    return people_folder(orl, tmp_path / "people", (1, 2, 3), (1, 2, 3))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 30)), min_size=20, max_size=60), st.integers(0, 9))
def test_identical_files_never_straddle_a_split(photos, seed):
    names, digests = zip(*photos, strict=True)
    with suppress(FaceLensError):
        for split in SplitPlan(2, 3, strangers=1, seed=seed).splits(names, digests):
            tested = split.probes + split.strangers
            assert not {digests[each] for each in split.enrolled} & {digests[each] for each in tested}
            enrolled = [names[each] for each in split.enrolled]
            assert all(enrolled.count(names[each]) == 2 for each in split.probes)
            assert not {names[each] for each in split.strangers} & set(enrolled)


def test_splits_follow_the_seed():
    names, digests = list("aaaabbbbcccc"), list(range(12))
    first, again, other = (SplitPlan(2, 4, seed=seed).splits(names, digests) for seed in (0, 0, 1))
    assert first == again != other
    assert first[0] != first[1]
    (split,) = SplitPlan(1, strangers=1, first=True).splits(names, digests)
    assert (split.enrolled, split.strangers) == ([0, 4], [8, 9, 10, 11])
    with pytest.raises(FaceLensError, match="at least 5 different photos"):
        SplitPlan(4).splits(names, digests)


def test_rates_count_a_missing_face_as_a_failure_and_a_tie_as_a_miss():
    genuine, impostor = np.array([0.95, 0.9, 0.5, np.nan]), np.append(np.linspace(0, 0.4, 98), [0.6, 0.9])
    assert metrics.tpr_at(genuine, impostor, [0.001, 0.01, 0.02, 1]).tolist() == [0.25, 0.5, 0.75, 0.75]
    scores = np.array([[3, 1, 2], [1, 1, 0], [np.nan] * 3])
    assert metrics.ranks(scores, np.array([2, 0, 0])).tolist() == [2, 2, np.inf]


def test_a_fold_is_judged_by_the_threshold_of_the_others():
    scores, same = np.array([0.9, 0.7, 0.3, 0.1, np.nan]), np.array([True, False, True, False, False])
    assert metrics.judged_rightly(scores, same, np.array([0, 0, 1, 1, 1])).tolist() == [True, False, False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "1\t1\ns1\t1\t2\ns1\t1\ts2\t3\n",
        "s1 1 2\ns1  1  s2  3",
        "\ufeffs1,1,2,\r\ns1,1,s2,3\r\n\r\n",
        'Pairs\nname;first;second;\n"s1";"1.0";"0002";\n;;;\n# a remark\ns1; 1; s2; 3\n',
    ],
)
def test_pairs_are_read_as_people_save_them(folder, text):
    (folder / "pairs.txt").write_bytes(text.encode())
    pairs = read_pairs(folder / "pairs.txt", folder)
    paths = [[pairs.items[each].path.relative_to(folder).as_posix() for each in pair] for pair in pairs.indices]
    assert (paths, pairs.same.tolist()) == ([["s1/1.pgm", "s1/2.pgm"], ["s1/1.pgm", "s2/3.pgm"]], [True, False])


def test_lfws_header_gives_the_folds_and_names_may_hold_spaces(folder):
    (folder / "s1").rename(folder / "Ann de Vries")
    (folder / "pairs.txt").write_text("2\t2\n" + ("Ann de Vries\t1\t2\n" * 2 + "s2\t1\ts3\t1\n" * 2) * 2)
    assert read_pairs(folder / "pairs.txt", folder).folds.tolist() == [0] * 4 + [1] * 4


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "lists no pairs"),
        (b"s1 1 2\ns1 1 x\n", "line 2"),
        (b"s1 1 2\ns1 1 s2 9\n", "line 2: .* no photo 9 of “s2”"),
        (b"../people/s1 1 2\n", "no photo 1"),
        (b"s1 1 2\n", "both"),
        ("s1 1 2".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_pairs_file_says_what_is_wrong(folder, data, words):
    (folder / "pairs.txt").write_bytes(data)
    with pytest.raises(FaceLensError, match=words):
        read_pairs(folder / "pairs.txt", folder)


@given(st.lists(st.sampled_from([*' \t\n\r,;"#\0', "s1", "1", "2.0", "²", "-1", "9" * 5000]) | st.text(max_size=3)))
def test_any_text_gives_pairs_or_a_clear_error(parts):
    with suppress(FaceLensError):
        _, pairs = parse_pairs("".join(parts), "pairs.txt")
        assert all(name and number >= 0 for _, pair in pairs for name, number in pair)


def test_a_faceless_or_broken_probe_is_a_failure_and_a_copy_is_no_probe(loaded, folder):
    Image.new("L", (92, 112), 128).save(folder / "s1" / "4.png")
    (folder / "s2" / "4.jpg").write_bytes(b"not a picture")
    shutil.copy(folder / "s3" / "1.pgm", folder / "s3" / "4.pgm")
    dataset = Dataset.from_folder(loaded, folder)
    evaluation = evaluate_splits(dataset, configurations(loaded, ["embedding"]), SplitPlan(1, first=True))
    (result,) = evaluation.results
    assert (result.rank1, result.cmc[-1], result.undetected, len(evaluation.notes)) == (6 / 8, 6 / 8, 2, 2)
    assert result.confusion == {("s1", "s1"): 2, ("s2", "s2"): 2, ("s3", "s3"): 2}
    assert [len(case.faces) for case in wrong_cases(dataset, result)] == [1, 0]

    (folder / "pairs.txt").write_text("s1 1 2\ns2 1 2\ns3 1 2\ns1 1 s2 1\ns2 1 s3 1\ns1 4 s3 1\n")
    (result,) = evaluate_pairs(*load_pairs(loaded, folder, folder / "pairs.txt"), [result.method]).results
    assert (result.accuracy, result.tpr_at_fpr[0.001]) == (5 / 6, 1)


def test_only_probes_are_altered_and_only_enrolled_faces_are_fitted(loaded, folder, monkeypatch):
    dataset, (method,) = Dataset.from_folder(loaded, folder), configurations(loaded, ["pca-scg"])
    fitted, fit = [], method.fit
    monkeypatch.setattr(method, "fit", lambda samples, progress: fitted.append(samples) or fit(samples, progress))
    evaluation = evaluate_splits(dataset, [method], SplitPlan(2, first=True), occlusions(["block:60"]))
    plain, covered = evaluation.results
    (samples,) = fitted
    assert list(map(id, samples.features)) == [id(dataset.described(method)[at].features) for at in (0, 1, 3, 4, 6, 7)]
    assert (plain.covered, covered.covered) == (0, pytest.approx(0.6, abs=0.05))
    assert covered.genuine.mean() < plain.genuine.mean()
    assert "gives no names" in evaluation.notes[0]


def test_a_method_never_learns_from_the_clear_photo_of_a_covered_probe(loaded, orl, tmp_path, monkeypatch):
    folder = people_folder(orl, tmp_path / "people", (1, 2, 3, 4), (1, 2))
    (folder / "pairs.txt").write_text("2 1\ns1 1 2\ns1 1 s2 1\ns3 1 2\ns3 1 s4 1\n")
    (dataset, pairs), (method,) = load_pairs(loaded, folder, folder / "pairs.txt"), configurations(loaded, ["pca-scg"])
    taught, learn = [], method.learn
    monkeypatch.setattr(method, "learn", lambda samples, _: taught.append(samples.people) or learn(samples, None))
    evaluate_pairs(dataset, pairs, [method], occlusions(["mask"]))
    assert taught == [2] * 4


def test_pretraining_on_the_test_photos_is_refused(loaded, folder):
    methods = configurations(loaded, ["sr-cnn"], "compact", {"pretrain": str(folder)})
    with pytest.raises(FaceLensError, match="both learnt from and tested on"):
        evaluate_splits(Dataset.from_folder(loaded, folder), methods, SplitPlan(1))


def test_settings_go_to_the_methods_that_have_them():
    choices = configuration_choices(
        ["embedding", "pca-scg"], "paper", {"levels": "2"}, 7, ("hidden", ["20", "30", "020"])
    )
    assert [(each.name, each.preset, each.seed, len(each.settings)) for each in choices] == [
        ("embedding", None, 7, 0),
        *[("pca-scg", "paper", 7, 2)] * 2,
    ]
    for wrong in ({"preset": "none"}, {"settings": {"none": 1}}, {"sweep": ("none", [1])}, {"sweep": ("hidden", [0])}):
        with pytest.raises(UsageError):
            configuration_choices(["embedding", "pca-scg"], **wrong)
