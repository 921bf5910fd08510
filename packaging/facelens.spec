# The PyInstaller recipe for every system. `make installer` runs it.

import plistlib
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

sys.path.insert(0, SPECPATH)
import contents
from icons import write_icon
from notices import write_notices

sys.path[:0] = [str(package.parent) for package in contents.PACKAGES]
work = Path(workpath)

analysis = Analysis(
    [str(contents.ROOT / "main.py")],
    hiddenimports=contents.own_modules(),
    excludes=contents.excluded_modules(),
    # onnxruntime loads its WebGPU plug-in by path, and on Windows the plug-in loads a shader compiler.
    binaries=collect_dynamic_libs("onnxruntime_ep_webgpu"),
    datas=[
        *collect_data_files("facelens_resources"),
        *collect_data_files("cv2", includes=["data/haarcascade_frontalface_alt2.xml"]),
        *collect_data_files("qtawesome", includes=["fonts/*"]),
    ],
)
files = [entry for entry in analysis.binaries + analysis.datas if contents.is_wanted(*entry[:2])]
notices = write_notices(work / "NOTICES.txt", [source for _, source, _ in files if contents.is_system_library(source)])
files.append((notices.name, str(notices), "DATA"))
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    # A Windows program either has a console or has none.
    icon = str(write_icon(work / "facelens.ico"))
    programs = [program("facelens", icon=icon), program("facelens-window", icon=icon, console=False)]
else:
    programs = [program("facelens", console=sys.platform != "darwin")]
folder = COLLECT(*programs, files, name="facelens", upx=False)

if sys.platform == "darwin":
    declared = plistlib.loads(Path(SPECPATH, "macos", "Info.plist").read_bytes())
    BUNDLE(
        folder,
        name="FaceLens.app",
        icon=str(write_icon(work / "facelens.icns")),
        version=contents.PROJECT["version"],
        bundle_identifier=declared["CFBundleIdentifier"],
        info_plist=declared,
    )
