"""Rank-1 and strangers for the trained methods: python -m tests.benchmarks.trained_accuracy [WORD...] [--built-in]

Only experiments whose title has one of the words are run. All of them take about a quarter of an hour on one core.
"""

import argparse
import time
from functools import cache
from pathlib import Path

from facelens.evaluation.configurations import configurations
from facelens.evaluation.dataset import Dataset
from facelens.evaluation.protocols import evaluate_splits
from facelens.evaluation.splits import SplitPlan
from facelens.features.models import Models
from tests.support.data import SHARED

# Method, preset, data, plan. No setting was chosen on "orl-unseen", which is people 21 to 40.
EXPERIMENTS = [
    ("pca-scg", "default", "orl", SplitPlan(5, 20)),
    ("pca-scg", "default", "yale", SplitPlan(6, 20)),
    ("pca-scg", "default", "orl-unseen", SplitPlan(5, 20)),
    ("pca-scg", "default", "orl", SplitPlan(5, 20, strangers=10)),
    ("pca-scg", "default", "orl", SplitPlan(5, 20, strangers=30)),
    ("sr-cnn", "default", "orl", SplitPlan(5, 10)),
    ("sr-cnn", "default", "orl", SplitPlan(5, 5, strangers=10)),
    ("sr-cnn", "default", "orl", SplitPlan(5, 5, strangers=30)),
    ("ensemble-cnn", "default", "orl", SplitPlan(5, 4, strangers=10)),
    ("ensemble-cnn", "default", "orl", SplitPlan(5, 3, strangers=30)),
    ("sr-cnn", "compact", "orl", SplitPlan(5, 3)),
    ("sr-cnn", "paper", "orl", SplitPlan(5)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--built-in", action="store_true")
    arguments = parser.parse_args()
    loaded = Models.load(None if arguments.built_in else arguments.shared / "models")

    @cache
    def dataset(name):
        found = Dataset.from_folder(loaded, arguments.shared / "data" / name.removesuffix("-unseen"))
        return Dataset(loaded, found.items[200:]) if name.endswith("-unseen") else found

    for name, preset, data, plan in EXPERIMENTS:
        title = f"{name} {preset} on {data}, {plan}"
        if arguments.words and not any(word in title for word in arguments.words):
            continue
        started = time.process_time()
        # Rehearsals set the threshold and leave the ranking alone.
        methods = configurations(loaded, [name], preset, {} if plan.strangers else {"rehearsals": 0})
        (result,) = evaluate_splits(dataset(data), methods, plan).results
        named = result.naming
        names = f", named {named.rightly:.1%}, strangers named {named.strangers:.2%}" if plan.strangers else ""
        ranks = f"rank-1 {result.rank1:.2%}, the classifier's own {result.classifier_rank1:.2%}"
        print(f"{title}: {ranks}{names} ({time.process_time() - started:.0f} s of CPU)", flush=True)


if __name__ == "__main__":
    main()
