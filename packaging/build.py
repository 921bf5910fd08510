"""Builds this system's installers into dist/. `make installer` runs it."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from contents import PROJECT, ROOT
from debian import write_deb

HERE, BUILD, DIST = ROOT / "packaging", ROOT / "build" / "installer", ROOT / "dist"
VERSION = PROJECT["version"]
# Higher levels take far longer on a gigabyte of libraries.
XZ_LEVEL = int(os.environ.get("XZ_LEVEL", "3"))


def freeze() -> Path:
    from torch.version import cuda

    if cuda:
        sys.exit("Installers need the CPU build of torch. See docs/contributing.md.")
    places = ("--distpath", BUILD / "frozen", "--workpath", BUILD / "work")
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, HERE / "facelens.spec")
    return BUILD / "frozen"


def linux(frozen: Path) -> list[Path]:
    program = frozen / "facelens"
    # Their symbol tables are a tenth of the build. Other wheels' libraries were patched, and break when stripped.
    inside = program / "_internal"
    run("strip", "--strip-unneeded", *inside.glob("torch/lib/libtorch_[cp]*.so"), *inside.glob("libpython*"))
    shutil.copy(inside / "NOTICES.txt", program)
    archive = DIST / f"facelens-{VERSION}-linux-{platform.machine()}.tar.xz"
    options = ("--sort=name", "--owner=0", "--group=0", "--mode=u+rwX,go=rX", "-I", f"xz -T0 -{XZ_LEVEL}")
    run("tar", *options, "-cf", archive, "-C", frozen, program.name)
    return [write_deb(program, DIST, XZ_LEVEL), archive]


def windows(frozen: Path) -> list[Path]:
    name = f"facelens-{VERSION}-windows-x64-setup"
    defines = (f"/DVersion={VERSION}", f"/DFrozen={frozen / 'facelens'}")
    run("iscc", "/Qp", f"/O{DIST}", f"/F{name}", *defines, HERE / "windows" / "facelens.iss")
    return [DIST / f"{name}.exe"]


def macos(frozen: Path) -> list[Path]:
    volume, image = BUILD / "volume", DIST / f"facelens-{VERSION}-macos-{platform.machine()}.dmg"
    shutil.rmtree(volume, ignore_errors=True)
    # Unlike a plain copy, ditto keeps the links and attributes that the signature covers.
    run("ditto", frozen / "FaceLens.app", volume / "FaceLens.app")
    shutil.copy(frozen / "facelens" / "_internal" / "NOTICES.txt", volume)
    (volume / "Applications").symlink_to("/Applications")
    options = ("-ov", "-volname", "FaceLens", "-fs", "HFS+", "-format", "ULMO")
    run("hdiutil", "create", *options, "-srcfolder", volume, image)
    return [image]


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True)


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    for path in {"linux": linux, "win32": windows, "darwin": macos}[sys.platform](freeze()):
        print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.0f} MB")
