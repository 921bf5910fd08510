"""Having the system open FaceLens when the user logs in."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from facelens.errors import FaceLensError
from facelens.files import atomic_path
from facelens_ui.preferences import Preferences

_NAME = "FaceLens"
_AGENT = "org.facelens.FaceLens"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_LONGEST_RUN_VALUE = 260


def starts_at_login() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _NAME))
        return False
    return _entry_file().exists()


def start_at_login(preferences: Preferences | None) -> None:
    """With this library and these models, or with None no longer."""
    command = preferences and _command(preferences)
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if command:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, _run_value(command))
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, _NAME)
    elif command:
        if home := os.environ.get("FACELENS_HOME"):
            command = ["/usr/bin/env", f"FACELENS_HOME={_whole(home)}", *command]
        _entry_file().parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(_entry_file()) as scratch:
            scratch.write_bytes(_launch_agent(command) if sys.platform == "darwin" else _desktop_entry(command))
    else:
        _entry_file().unlink(missing_ok=True)


def _command(preferences: Preferences) -> list[str]:
    """It names only what differs from the saved settings, so that later changes to those hold at login too."""
    program = Path(sys.executable)
    frozen = getattr(sys, "frozen", False)
    if sys.platform == "win32":
        # These two open no console.
        program = program.with_name("facelens-window.exe" if frozen else "pythonw.exe")
    command = [str(program)] if frozen else [str(program), "-m", "facelens_ui"]
    saved = Preferences.load()
    for option in ("library", "models", "device", "risk"):
        if (value := getattr(preferences, option)) != getattr(saved, option):
            command += [f"--{option}", _whole(value) if value and option in ("library", "models") else str(value)]
    return command


def _whole(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _entry_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_AGENT}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "autostart", "facelens.desktop")


def _desktop_entry(command: list[str]) -> bytes:
    """https://specifications.freedesktop.org/desktop-entry/latest/exec-variables.html"""
    quoted = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%") + '"' for argument in command)
    line = " ".join(quoted).replace("\\", "\\\\").replace("\n", "\\n")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName={_NAME}\nIcon=facelens\nExec={line}\nTerminal=false\n")


def _launch_agent(command: list[str]) -> bytes:
    agent = {"Label": _AGENT, "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
    return plistlib.dumps(agent)


def _run_value(command: list[str]) -> str:
    if len(value := subprocess.list2cmdline(command)) > _LONGEST_RUN_VALUE:
        raise FaceLensError("The folders' paths are too long for Windows to start with. Choose them in Settings.")
    return value
