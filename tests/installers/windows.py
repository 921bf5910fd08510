"""The setup program, run silently into a scratch folder."""

import subprocess
import time

from tests.installers import command_line
from tests.installers.command_line import Installed, newest

_SILENT = ("/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART")


def check(dist, scratch):
    program, samples = scratch / "FaceLens", command_line.write_samples(scratch / "samples")
    subprocess.run([newest(dist, "*-setup.exe"), *_SILENT, "/NOICONS", f"/DIR={program}"], check=True)
    facelens = Installed([program / "facelens.exe"], samples).apart()
    command_line.check_main_job(facelens)
    assert len(facelens.records("identify", "photos/*.jpg")) == 1
    command_line.check_arrivals_are_posted(facelens)
    command_line.check_every_part(facelens)
    window = Installed([program / "facelens-window.exe"], samples).apart()
    command_line.check_window_finds_new_photos(facelens, window)
    subprocess.run([program / "unins000.exe", *_SILENT], check=True)
    # The uninstaller returns before a copy of it has deleted the folder.
    time.sleep(10)
    assert not (program / "facelens.exe").exists()
