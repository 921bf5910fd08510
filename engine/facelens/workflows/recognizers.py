"""The recognizer that reflects the library as it is now."""

from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_METHOD
from facelens.progress import Progress, silent
from facelens.workflows.gallery import load_gallery
from facelens.workflows.workspace import MethodChoice, Workspace


def current_recognizer(
    workspace: Workspace, choice: str | MethodChoice = DEFAULT_METHOD, progress: Progress = silent
) -> Recognizer:
    """Under a millisecond while the library is unchanged, whichever process changes it."""
    method = workspace.method(choice)
    if method.trained:
        from facelens.workflows.saved_models import trained_recognizer

        return trained_recognizer(workspace, method, () if isinstance(choice, str) else choice.settings)
    key = (workspace.library.state(), dict(method.settings), method.seed, workspace.risk)
    cached_key, recognizer = workspace.cache.get(("recognizer", method.name), (None, None))
    if cached_key != key:
        gallery = load_gallery(workspace, method, progress)
        recognizer = Recognizer.fit(method, gallery.features, gallery.names, workspace.risk, progress)
        workspace.cache["recognizer", method.name] = (key, recognizer)
    return recognizer
