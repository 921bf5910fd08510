"""Keeping an address in the system's keyring, since it may hold a password."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from facelens.errors import SourceError

_SERVICE = "FaceLens"


def keep_address(name: str, address: str, may_hold_secret: bool) -> bool:
    """Whether the keyring took it. Without a keyring, an address that may hold a secret is refused."""
    try:
        with _keyring() as keyring:
            keyring.set_password(_SERVICE, name, address)
            if keyring.get_password(_SERVICE, name) != address:
                raise keyring.errors.NoKeyringError
    except SourceError:
        if may_hold_secret:
            raise
        return False
    return True


def kept_address(name: str) -> str | None:
    """The keyring may ask to be unlocked."""
    with _keyring() as keyring:
        return keyring.get_password(_SERVICE, name)


def drop_address(name: str) -> None:
    with _keyring() as keyring, suppress(keyring.errors.PasswordDeleteError):
        keyring.delete_password(_SERVICE, name)


@contextmanager
def _keyring() -> Iterator[ModuleType]:
    import keyring.errors  # Slow to import.

    try:
        yield keyring
    except keyring.errors.KeyringError as error:
        raise SourceError(
            "The system's keyring is missing or locked, and FaceLens keeps an address that may hold a password "
            "nowhere else. Unlock the keyring, or install one such as GNOME Keyring or KWallet."
        ) from error
