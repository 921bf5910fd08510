"""The disk image: its bundle is copied out, as dragging it would, and run."""

import plistlib
import subprocess

from tests.installers import command_line
from tests.installers.command_line import Installed, newest


def check(dist, scratch):
    volume, bundle = scratch / "volume", scratch / "FaceLens.app"
    subprocess.run(["hdiutil", "attach", "-nobrowse", "-mountpoint", volume, newest(dist, "*.dmg")], check=True)
    try:
        subprocess.run(["ditto", volume / bundle.name, bundle], check=True)
    finally:
        subprocess.run(["hdiutil", "detach", volume], check=True)
    subprocess.run(["codesign", "--verify", "--deep", "--strict", bundle], check=True)
    contents = bundle / "Contents"
    assert plistlib.loads((contents / "Info.plist").read_bytes())["NSCameraUsageDescription"]
    assert b"QDarwinCameraPermissionPlugin" in next(contents.glob("Frameworks/PySide6/QtCore*.so")).read_bytes()

    facelens = Installed([contents / "MacOS" / "facelens"], command_line.write_samples(scratch / "samples")).apart()
    command_line.check_main_job(facelens)
    command_line.check_arrivals_are_posted(facelens)
    command_line.check_every_part(facelens)
    command_line.check_window_finds_new_photos(facelens, facelens)
