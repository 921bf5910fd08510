"""What the user has asked of a FaceLens that is left alone. It is kept with this computer's settings."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from facelens.attendance.posting import receiver_at
from facelens.compute.folders import settings_folder
from facelens.errors import FaceLensError
from facelens.files import atomic_path
from facelens.keyrings import drop_address, keep_address, kept_address
from facelens.video.sources import Stream

# No saved source can have this name.
_RECEIVER_KEY = "arrivals://"


@dataclass(frozen=True)
class DoorPlan:
    """The saved sources that are watched without being asked: always, or only `by_timetable`.

    With `door_view`, the window greets those who arrive. `receiver` is the host to which arrivals are posted.
    """

    doors: tuple[str, ...] = ()
    by_timetable: bool = False
    door_view: bool = False
    receiver: str | None = None


def read_plan(library: Path) -> DoorPlan:
    """Each library has its own, so that opening the family's archive starts no camera."""
    entry = _read().get(_key(library), {})
    entry.pop("address", None)
    plan = DoorPlan(**entry)
    return replace(plan, doors=tuple(plan.doors))


def save_plan(library: Path, plan: DoorPlan) -> None:
    """The receiver stays as it is."""
    _change(library, **asdict(replace(plan, receiver=read_plan(library).receiver)))


def saved_receiver(library: Path) -> Stream | None:
    """The keyring may ask to be unlocked."""
    entry = _read().get(_key(library), {})
    if not entry.get("receiver"):
        return None
    if not (address := entry.get("address") or kept_address(_RECEIVER_KEY + _key(library))):
        raise FaceLensError("The keyring no longer holds the address for arrivals. Give it again.")
    return receiver_at(address)


def save_receiver(library: Path, address: str | None) -> None:
    """None stops the posting."""
    key = _RECEIVER_KEY + _key(library)
    earlier = _read().get(_key(library), {})
    if address:
        receiver = receiver_at(address)
        in_keyring = keep_address(key, receiver.address, receiver.may_hold_secret)
        _change(library, receiver=receiver.title, address=None if in_keyring else receiver.address)
    else:
        _change(library, receiver=None, address=None)
        if earlier.get("receiver") and not earlier.get("address"):
            drop_address(key)


def _change(library: Path, **values: object) -> None:
    plans = _read()
    plans[_key(library)] = plans.get(_key(library), {}) | values
    _file().parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(_file()) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(json.dumps(plans, indent=2), "utf-8")


def _read() -> dict[str, dict]:
    try:
        return {library: dict(entry) for library, entry in json.loads(_file().read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise FaceLensError(f"The settings in {_file()} cannot be read ({error}). Mend or delete it.") from error


def _key(library: Path) -> str:
    return str(library.resolve())


def _file() -> Path:
    return settings_folder() / "unattended.json"
