import numpy as np
import pytest

from facelens.errors import FaceLensError
from facelens.evaluation.dataset import Dataset, Item
from facelens.evaluation.papers import PaperData, run_experiments
from facelens.evaluation.papers.occlusion_masks import on_real_masks, other_people, read_mfr2
from facelens.methods.occlusion_net import OcclusionNet
from facelens.progress import silent
from tests.support.people_folders import people_folder


def test_a_quick_run_learns_and_its_progress_is_of_the_whole(loaded, orl, tmp_path):
    data, steps = PaperData.find(people_folder(orl, tmp_path / "orl", range(1, 4), range(1, 7))), []
    results = list(run_experiments(loaded, data, ["ensemble-cnn", "pca-scg"], True, steps.append))
    assert results[0].rows[-1][1] >= 80
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert steps[0].stage.startswith("Paper 1 of 2: Ensemble CNN")
    assert steps[-1].stage.startswith("Paper 2 of 2")


def test_nobody_in_mfr2_is_trained_on(tmp_path):
    (tmp_path / "mfr2_labels.txt").write_text("JoeBiden, 1, no-mask\n\nJoeBiden, 12, cloth\n")
    items, masked = read_mfr2(tmp_path)
    assert (items[1].path.name, masked.tolist()) == ("JoeBiden_0012.png", [False, True])
    lfw = [Item(tmp_path, name) for name in ("Joseph_Biden", "Ada_Lovelace")]
    assert [item.name for item in other_people(lfw, items)] == ["Ada_Lovelace"]
    (tmp_path / "mfr2_labels.txt").write_text("JoeBiden\n")
    with pytest.raises(FaceLensError, match="not MFR2's list"):
        read_mfr2(tmp_path)


def test_probes_go_to_people_whom_the_network_never_learnt(loaded, orl):
    def photos(people, numbers):
        return Dataset(loaded, [Item(orl / f"s{each}" / f"{n}.pgm", str(each)) for each in people for n in numbers])

    method = OcclusionNet(loaded, None, {"teacher_epochs": 1, "epochs": 1, "rehearsals": 0})
    probes = np.tile([False, True], 3)
    found = on_real_masks(method, photos((1, 2), (1, 2)), photos((5, 22, 30), (1, 1)), probes, (0,), silent)
    assert found.rank1 == {0: 100}
