"""Learn the whitening of SIFT/RITF's face points that ships in the resources. A few minutes, and 4 GB of memory.

python -m scripts.point_whitening DATA MODELS
"""

import argparse
from pathlib import Path

import numpy as np

from facelens.features.keypoints.whitening import WEIGHTS
from facelens.features.models import Models
from facelens_resources import resource
from scripts.point_whitening.learning import learn
from scripts.point_whitening.sources import pictures

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds families and london")
    parser.add_argument("models", type=Path, help="a folder with YuNet")
    parser.add_argument("--output", type=Path, default=resource(WEIGHTS))
    options = parser.parse_args()
    found = pictures(options.data, Models.load(options.models))
    model = learn(found, np.random.default_rng(0))
    np.savez_compressed(options.output, **{key: values.astype(np.float16) for key, values in model.arrays().items()})
    print(f"Learnt from {len(found):,} faces of {len({each.person for each in found}):,} people.")
