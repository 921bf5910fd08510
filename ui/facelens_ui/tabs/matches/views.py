"""What each of the tab's views shows. These run on the job runner's threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from facelens.explanation.keypoints.pair import FacePair, PairMatches, keypoint_methods
from facelens.explanation.keypoints.stages import STAGES
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.settings import Value
from facelens.workflows.workspace import Workspace
from facelens_ui.figures.drawing import Drawing
from facelens_ui.figures.matches import Layers, MatchDrawing
from facelens_ui.figures.stages import StageDrawing
from facelens_ui.figures.turning import TurnDrawing

MATCHES, STACKED, TURNING = "Matches", "SIFT above SIFT/RITF", "Matches against angle"
VIEWS = (MATCHES, STACKED, TURNING, *(stage.title for stage in STAGES))


@dataclass(frozen=True)
class Request:
    """The state of the controls. `settings` are by method."""

    view: str
    method: str
    settings: Mapping[str, Mapping[str, Value]]
    turn: float
    layers: Layers

    def methods(self, workspace: Workspace) -> dict[str, KeypointMethod]:
        return {each.name: each(workspace.models, None, self.settings[each.name]) for each in keypoint_methods()}


def draw(
    workspace: Workspace, pair: FacePair, request: Request, curves: Mapping[str, Sequence[int]]
) -> tuple[Drawing, PairMatches]:
    """The view, and the chosen method's matches."""
    methods = request.methods(workspace)
    matches = pair.match(methods[request.method], request.turn)
    if request.view == MATCHES:
        return MatchDrawing([matches], request.layers), matches
    if request.view == STACKED:
        rows = [pair.match(methods[each.name], request.turn) for each in (Sift, SiftRitf)]
        return MatchDrawing(rows, request.layers), matches
    if request.view == TURNING:
        return TurnDrawing(matches, request.layers, curves), matches
    stage = next(stage for stage in STAGES if stage.title == request.view)
    return StageDrawing(stage, [stage.tiles(pair.faces[0]), stage.tiles(pair.faces[1], request.turn)]), matches
