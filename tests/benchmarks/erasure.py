"""What erasing leaves and what else it takes: python -m tests.benchmarks.erasure [MODELS]

People of the London Set are scanned and enrolled from one frontal photo. For each, the faces that an erasure would take
are counted. The first 51 people were used to choose the constants, and are left out.
"""

import sys
import tempfile
from pathlib import Path

from facelens.workflows.enroll import enroll
from facelens.workflows.erase import plan_erasure
from facelens.workflows.find import locate_faces
from facelens.workflows.review import refresh_suggestions
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED

TUNING_PEOPLE = 51


def measure(workspace, people, enrolled):
    scan(workspace, people)
    for person in people[:enrolled]:
        enroll(workspace, person / "neutral_front.jpg", person.name)
    refresh_suggestions(workspace)
    profiles = rest = others = 0
    for person in people[:enrolled]:
        paths = [place.path for place in locate_faces(workspace, plan_erasure(workspace, person.name).unnamed)]
        own = [path for path in paths if path.parent.name == person.name]
        profiles += sum("profile" in path.name for path in own)
        rest += sum("profile" not in path.name for path in own)
        others += len(paths) - len(own)
    return (
        f"{profiles} of {4 * enrolled} profiles and {rest} of {5 * enrolled} other views go, "
        f"with {others / enrolled:.1f} faces of other people each"
    )


if __name__ == "__main__":
    everybody = sorted(path for path in (SHARED / "data/london").iterdir() if path.is_dir())[TUNING_PEOPLE:]
    for scanned, enrolled in ((10, 10), (51, 10), (51, 51)):
        with tempfile.TemporaryDirectory() as folder:
            workspace = Workspace(Path(folder), Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models")
            print(f"{enrolled} enrolled of {scanned}: {measure(workspace, everybody[:scanned], enrolled)}")
