"""Train the face network that ships in the resources. About an hour on two cores with --bfloat16, and 12 GB of memory.

python -m scripts.face_network DATA MODELS DLIB_MODELS
"""

import argparse
from pathlib import Path

import cv2
import torch

from facelens.compute.device import CPU
from facelens.features.models import Models
from facelens.vision.detection.network import WEIGHTS
from facelens.vision.detection.yunet import YuNet
from facelens_resources import resource
from scripts.face_network import sources
from scripts.face_network.bias_loss import BiasLoss
from scripts.face_network.impostors import impostors
from scripts.face_network.model import export
from scripts.face_network.training import train

SIMILARITIES = (lambda one, other: one @ other.T, lambda one, other: 1 - torch.cdist(one, other))

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("models", type=Path, help="a folder with YuNet and an ArcFace-style embedder")
    parser.add_argument("dlib", type=Path, help="a folder with dlib's weights")
    parser.add_argument("--steps", type=int, default=32_000)
    parser.add_argument("--bfloat16", action="store_true", help="nearly twice as fast, on a CPU that has it")
    parser.add_argument("--output", type=Path, default=resource(WEIGHTS))
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    models = [Models.load(options.models), Models.load(options.dlib)]
    yunet = YuNet(models[0].files.detector, CPU)
    faces, non_faces = sources.faces(options.data, yunet), sources.non_faces(options.data, yunet)
    data = impostors(faces, models)
    bias_loss = BiasLoss(data, SIMILARITIES)
    export(train(faces, non_faces, data, bias_loss, options.steps, options.bfloat16), options.output)
    print("The manifest's bias_weights, for each embedder:", bias_loss.manifest_weights())
