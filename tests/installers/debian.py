"""The .deb and the portable archive, in a minimal Debian root that has no Python and no network."""

import hashlib
import os
import shutil
import subprocess

from facelens.compute.webgpu.adapters import ALLOW_SOFTWARE
from tests.installers import command_line, window_tour
from tests.installers.command_line import PEOPLE, Installed, newest

SUITE = "bookworm"
HOME = "/home/user"
_PATH = "PATH=/usr/sbin:/usr/bin"
# The mounts belong to a namespace that ends with the command, so deleting the root can never reach the host's files.
_ENTER = """set -e; cd "$0"
mount -t proc proc proc; for place in dev sys tmp/.X11-unix; do mount --rbind "/$place" "$place"; done
exec "$@"
"""


class Root:
    def __init__(self, path):
        self.path = path

    def administer(self, *command):
        proxies = [f"{key}={value}" for key, value in os.environ.items() if key.lower().endswith("_proxy")]
        environment = ("env", "-i", _PATH, "DEBIAN_FRONTEND=noninteractive", *proxies)
        done = subprocess.run(["chroot", self.path, *environment, *command], capture_output=True, text=True)
        assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def as_user(self, program, *variables, offline=True):
        apart = ("unshare", "--mount", *["--net"] * offline)
        enter = (*apart, "sh", "-c", _ENTER, self.path, "chroot", "--userspec=user:user", ".")
        environment = ("env", "-i", f"--chdir={HOME}/samples", _PATH, f"HOME={HOME}", "LANG=C.UTF-8", *variables)
        return Installed([*enter, *environment, program], self.path / HOME[1:] / "samples")


def check(dist, scratch, output, mirror, base, models):
    assert os.geteuid() == 0, "debootstrap and chroot need root: run this with sudo."
    package, archive = newest(dist, "*.deb"), newest(dist, "*.tar.xz")
    root = _new_root(scratch / "root", mirror, base)
    _install(root, package)
    with window_tour.virtual_screen() as display:
        window_tour.tour(root.as_user("facelens", f"DISPLAY={display}"), display, output)
        # The second variable has FaceLens start the GPU's process even on a computer without a graphics device.
        facelens = root.as_user("facelens", f"DISPLAY={display}", f"{ALLOW_SOFTWARE}=1").apart()
        command_line.check_main_job(facelens)
        command_line.check_arrivals_are_posted(root.as_user("facelens", offline=False).apart())
        command_line.check_every_part(facelens)
        command_line.check_window_finds_new_photos(facelens, facelens)
        command_line.check_download_is_verified(
            lambda hub: root.as_user("facelens", f"HF_ENDPOINT={hub}", offline=False)
        )
        if models:
            _check_with_models(root, models)

        print("Purging the package", flush=True)
        before = _digests(root.path / HOME[1:])
        root.administer("apt-get", "purge", "--yes", "facelens")
        assert _digests(root.path / HOME[1:]) == before
        assert not [path for place in ("opt", "usr") for path in (root.path / place).rglob("facelens*")]

        print("Opening the same library with the portable archive", flush=True)
        subprocess.run(["tar", "-xf", archive, "-C", root.path / HOME[1:]], check=True)
        portable = root.as_user(f"{HOME}/facelens/facelens", f"DISPLAY={display}")
        assert {each["name"] for each in portable.records("people")} == set(PEOPLE)
        window_tour.reopen(portable, display, output)


def _new_root(path, mirror, base):
    print(f"Making a minimal Debian {SUITE}", flush=True)
    if not (base and base.exists()):
        command = ["debootstrap", "--variant=minbase", SUITE, base or path, *([mirror] if mirror else _apt_mirror())]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    if base:
        subprocess.run(["cp", "--archive", base, path], check=True)
    root = Root(path)
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copy(f"/{name}", path / name)
    (path / "tmp" / ".X11-unix").mkdir()
    root.administer("useradd", "--create-home", "--user-group", "user")
    command_line.write_samples(path / HOME[1:] / "samples")
    root.administer("chown", "--recursive", "user:user", HOME)
    return root


def _apt_mirror():
    """None where apt has no Debian source, which leaves the choice to debootstrap."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Created-By: Packages", "Label: Debian"]
    return subprocess.check_output(query, text=True).split()[:1]


def _install(root, package):
    print(f"Installing {package.name}", flush=True)
    shutil.copy(package, root.path / "tmp")
    root.administer("apt-get", "update")
    options = ("--yes", "--no-install-recommends", "--option", "Dpkg::Options::=--force-unsafe-io")
    root.administer("apt-get", "install", *options, f"/tmp/{package.name}")
    assert not list(root.path.glob("usr/bin/python*"))
    for name in ("applications/facelens.desktop", "icons/hicolor/256x256/apps/facelens.png", "doc/facelens/copyright"):
        assert (root.path / "usr" / "share" / name).is_file(), name

    # Only a desktop that has GTK loads Qt's GTK theme.
    files = ("/opt/facelens", "-name", "*.so*", "-type", "f", "!", "-name", "libqgtk3.so")
    needs = root.administer("find", *files, "-exec", "ldd", "{}", "+").splitlines()
    carried = {path.name for path in (root.path / "opt").rglob("*.so*")}
    missing = {line.split()[0] for line in needs if "not found" in line} - carried
    assert not missing, f"Neither bundled nor declared: {sorted(missing)}"


def _check_with_models(root, models):
    print(f"With the models in {models}", flush=True)
    user = root.as_user("facelens")
    shutil.copytree(models, user.folder / "models")
    facelens = Installed([*user.command, "--library", "second-library", "--models", "models"], user.folder)
    command_line.check_main_job(facelens)


def _digests(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}
