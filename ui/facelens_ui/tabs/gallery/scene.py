"""A photo of the library with what is known of it, ready to be shown."""

from dataclasses import dataclass, replace

from PySide6.QtGui import QImage

from facelens.dates import Dating
from facelens.errors import PhotoError
from facelens.vision.photos import Photo
from facelens.workflows.find import faces_shown, locate_faces, open_photo, photo_dating, stored_photo
from facelens.workflows.records import ShownFace, StoredPhoto
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import explain
from facelens_ui.widgets.images import to_qimage


@dataclass(frozen=True)
class Scene:
    """Of a video, the frame at `moment` is shown. Without `pixels`, `problem` says why."""

    photo: StoredPhoto
    folder: str
    dating: Dating | None
    faces: list[ShownFace]
    moment: float
    pixels: Photo | None = None
    image: QImage | None = None
    problem: str = ""

    @property
    def day(self) -> str:
        """Its date in words, without the time."""
        return self.dating.date.in_words().partition(",")[0] if self.dating else "No date"


def scene_of_face(workspace: Workspace, face: int, side: int, earlier: Scene | None = None) -> Scene:
    places = locate_faces(workspace, [face])
    return scene_of(workspace, places[0].photo if places else 0, places[0].moment if places else None, side, earlier)


def scene_of(workspace: Workspace, photo: int, moment: float | None, side: int, earlier: Scene | None = None) -> Scene:
    """The picture of an `earlier` scene is used again if it is the same."""
    if not (stored := stored_photo(workspace, photo)):
        raise PhotoError("The photo is no longer in the library.")
    folder = path.parent.name if (path := stored.path) else ""
    scene = Scene(stored, folder, photo_dating(workspace, photo), faces_shown(workspace, photo), moment or 0)
    if earlier and earlier.image and (earlier.photo.digest, earlier.moment) == (stored.digest, scene.moment):
        return replace(scene, pixels=earlier.pixels, image=earlier.image)
    try:
        pixels = open_photo(stored, side, scene.moment)[1]
    except PhotoError as error:
        return replace(scene, problem=explain(error))
    return replace(scene, pixels=pixels, image=to_qimage(pixels.pixels))
