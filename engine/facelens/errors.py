"""Errors whose message is written for the user."""


class FaceLensError(Exception):
    """Something the user can understand and usually put right."""


class UsageError(FaceLensError):
    """An unknown method, or a setting or name that is not allowed."""


class PhotoError(FaceLensError):
    """A picture cannot be read, or does not show the face that is wanted."""


class ModelError(FaceLensError):
    """Weights are missing, damaged or cannot be downloaded."""


class CannotSearch(ModelError):
    """An erasure cannot look for the person's unnamed faces."""


class DeviceError(FaceLensError):
    """The device that was asked for cannot be used."""


class LibraryError(FaceLensError):
    """The library cannot be opened or changed."""


class DamagedLibrary(LibraryError):
    """The library's file is cut off, emptied or scrambled."""


class NoStep(LibraryError):
    """There is nothing to undo, or nothing to redo."""


class UnknownPerson(LibraryError):
    """Nobody has the name."""


class NameTaken(LibraryError):
    """Another person already has the name, which they spell `name`."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


class NearName(LibraryError):
    """Nobody has `name`, but it differs from those that are `near` only in accents, punctuation or spaces."""

    def __init__(self, message: str, name: str, near: list[str]) -> None:
        super().__init__(message)
        self.name = name
        self.near = near


class SourceError(FaceLensError):
    """A camera, stream or video file gives no frames."""


class IncompleteWatch(FaceLensError):
    """Part of a source was not seen, or its sightings were not kept. The rest was."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
