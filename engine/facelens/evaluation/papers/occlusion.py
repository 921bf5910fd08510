"""The occlusion paper's study of α, its curves and its tables, on ORL under synthetic cover."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facelens.evaluation.dataset import Alteration, Dataset
from facelens.evaluation.occlusions import BLOCK_PERCENTS, occlusions
from facelens.evaluation.papers.occlusion_masks import MASK_SETTINGS, on_real_masks, other_people, read_mfr2
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent, too_slow
from facelens.evaluation.splits import SplitPlan
from facelens.methods.base import Samples
from facelens.methods.occlusion_net import OcclusionNet
from facelens.methods.settings import Value
from facelens.methods.trained.classifier import ACCURACY
from facelens.methods.trained.method import read_all
from facelens.progress import Step

PAPER = "occlusion-net"
COSTS = {"Training": 70, "Figure 5": 15, "Table 2": 5, "Real masks": 250}

_ALPHAS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.8, 0.9, 1)
_CHANNELS = {"Residual channel": 0, "Both": 0.65, "Region channel": 1}
_WORN = ("sunglasses", "scarf", "mask")
_VARIANT = "The compact network, by its softmax alone, under synthetic cover"


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    if setup.data.orl:
        settings: dict[str, Value] = {"rehearsals": 0, "teacher_epochs": setup.amount(44, 20)}
        yield from on_orl(setup, setup.people_of(setup.data.orl), OcclusionNet(setup.models, None, settings))
    else:
        yield from lacking(PAPER, "orl", "Training", "Figure 5", "Table 1", "Table 2")
    if not (setup.data.mfr2 and setup.data.lfw):
        yield from lacking(PAPER, "lfw" if setup.data.mfr2 else "mfr2", "Real masks")
    elif setup.quick:
        yield too_slow(PAPER, "Real masks", "On MFR2")
    else:
        yield _real_masks(setup, setup.data.mfr2, setup.data.lfw)
    for number, title, why in (
        ("Tables 1 and 2 as printed", "On AR and MAFA", "AR is not freely available, and MAFA names nobody."),
        ("The full network", "VGG and ResNet-101", "It needs a GPU. It is the paper preset in Train."),
    ):
        yield FigureOrTable(PAPER, number, title, why)


def _real_masks(setup: ExperimentSetup, mfr2: Path, lfw: Path) -> FigureOrTable:
    items, masked = read_mfr2(mfr2)
    others = Dataset(setup.models, other_people(Dataset.from_folder(setup.models, lfw).items, items))
    method = OcclusionNet(setup.models, None, MASK_SETTINGS)
    found = on_real_masks(
        method, others, Dataset(setup.models, items), masked, tuple(_CHANNELS.values()), setup.progress
    )
    note = (
        f"The network learns from {len(set(others.names))} other people under synthetic cover. Each of {masked.sum()} "
        "masked photos then goes to the person whose unmasked photos are nearest. The decision units find the mouth "
        f"covered in {found.masked_found_covered:.0f}% of the masked photos, "
        f"and in {found.unmasked_found_covered:.0f}% of the others."
    )
    rows = [(title, found.rank1[alpha]) for title, alpha in _CHANNELS.items()]
    return FigureOrTable(
        PAPER, "Real masks", "On MFR2", note, ("Channels", "Rank-1 (%)"), rows, variant="The compact network"
    )


def on_orl(setup: ExperimentSetup, orl: Dataset, method: OcclusionNet) -> Iterator[FigureOrTable]:
    worn = occlusions(_WORN)
    blocks = occlusions(["block"])
    orl.describe([method], [*worn, *blocks], setup.progress)
    (split,) = SplitPlan(round(len(orl.items) / len(set(orl.names))) // 2, first=True).splits(orl.names, orl.digests)
    enrolled = orl.found(method, split.enrolled)
    steps = []
    people, labels = np.unique([orl.names[index] for index in enrolled], return_inverse=True)

    def record(step: Step) -> None:
        steps.extend([step] if step.values else [])
        setup.progress(step)

    model = method.fit(Samples(list(enrolled.values()), labels), record)

    def rank1(alpha: float, covers: Sequence[Alteration | None]) -> list[float]:
        mixed = method.mixed(model, alpha)
        rates = []
        for cover in covers:
            described = orl.described(method, cover)
            probes = {index: own for index in split.probes if (own := described[index].features)}
            firsts = people[read_all(mixed, list(probes.values()), setup.progress).votes.argmax(axis=1)]
            rates.append(percent((firsts == [orl.names[index] for index in probes]).sum() / len(split.probes)))
        return rates

    def result(
        number: str, title: str, note: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]
    ) -> FigureOrTable:
        return FigureOrTable(PAPER, number, title, note, header, rows, "points", "Rank-1 (%)", variant=_VARIANT)

    rows: list[tuple[Cell, ...]] = [(epoch, percent(step.values[ACCURACY])) for epoch, step in enumerate(steps, 1)]
    note = f"On the covered training faces. Stage 2 begins after epoch {method.settings['teacher_epochs']}."
    yield result("Training", "Both stages", note, ("Epoch", "Rank-1 (%)"), rows)
    covers = [None, *worn]
    titles = ("Clear", *map(str.capitalize, _WORN))
    by_alpha = {alpha: rank1(alpha, covers) for alpha in _ALPHAS}
    best = max(by_alpha, key=lambda alpha: sum(by_alpha[alpha]))
    note = f"α is the region channel's share. The best here is {best}, and the paper's is 0.65."
    yield result("Figure 5", "The weight α", note, ("α", *titles), [(alpha, *own) for alpha, own in by_alpha.items()])
    rows = [(title, *by_alpha[alpha]) for title, alpha in _CHANNELS.items()]
    note = "In place of AR's sunglasses and scarves."
    yield replace(result("Table 1", "Kinds of cover", note, ("Channels", *titles), rows), plot=None)
    rows = list(zip((0, *BLOCK_PERCENTS), *(rank1(a, [None, *blocks]) for a in _CHANNELS.values()), strict=True))
    note = "In place of MAFA's levels of cover. Training never draws a block."
    yield result("Table 2", "The covered share", note, ("Covered by a block (%)", *_CHANNELS), rows)
