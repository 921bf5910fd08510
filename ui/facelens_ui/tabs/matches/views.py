"""What each of the tab's views shows. These run on the job runner's threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from facelens.explanation.keypoints.pair import FacePair, PairMatches, keypoint_methods
from facelens.explanation.keypoints.stages import STAGES
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.settings import Value
from facelens.vision.alignment import Crop
from facelens.workflows.workspace import Workspace
from facelens_ui.figures.comparison import match_drawing
from facelens_ui.figures.drawing import Drawing
from facelens_ui.figures.match_row import Layers
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.figures.stages import StageDrawing
from facelens_ui.figures.turning import TurnDrawing

MATCHES = "Matches"
STACKED = "SIFT above SIFT/RITF"
TURNING = "Matches against angle"
VIEWS = (MATCHES, STACKED, TURNING, *(stage.title for stage in STAGES))
KEYPOINT_VIEWS = (STACKED, TURNING)
"""They test the descriptors against each other. Face points turn with the landmarks, and would prove nothing there."""


@dataclass(frozen=True)
class Request:
    """The state of the controls. `settings` are by method."""

    view: str
    method: str
    preset: str | None
    settings: Mapping[str, Mapping[str, Value]]
    turn: float
    layers: Layers

    def methods(self, workspace: Workspace) -> dict[str, KeypointMethod]:
        # The papers' pictures are cropped to the head already, and a user's are not.
        crop = {"crop": Crop.LOOSE.value}
        settings = {name: {**own, **crop} for name, own in self.settings.items()}
        if self.view in KEYPOINT_VIEWS:
            settings[SiftRitf.name]["face_points"] = False
        return {each.name: each(workspace.models, self.preset, settings[each.name]) for each in keypoint_methods()}


def draw(
    workspace: Workspace, pair: FacePair, request: Request, curves: Mapping[str, Sequence[int]]
) -> tuple[Drawing, PairMatches]:
    """The view, and the chosen method's matches."""
    methods = request.methods(workspace)
    matches = pair.match(methods[request.method], request.turn)
    if request.view == MATCHES:
        return match_drawing(matches, request.layers), matches
    if request.view == STACKED:
        rows = [pair.match(methods[each.name], request.turn) for each in (Sift, SiftRitf)]
        return MatchDrawing(rows, request.layers), matches
    if request.view == TURNING:
        return TurnDrawing(matches, request.layers, curves), matches
    stage = next(stage for stage in STAGES if stage.title == request.view)
    ritf = SiftRitf(workspace.models, request.preset)
    tiles = [stage.tiles(face, ritf, turn) for face, turn in zip(pair.faces, (0, request.turn), strict=True)]
    return StageDrawing(stage, tiles), matches
