"""Images of Debian's and conda-forge's programs, for the pods of add-ons and installations that the tests run.

`python -m addons.programs` makes those that are missing or changed, as root and outside the lab, where nothing can be
downloaded. They go on the lab's mirror, under the names that the product uses where it has any.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import pytest

from support.lab import LAB, LAB_HOME, run

DATABASE_IMAGE = "mirror.lab/utilities/postgresql:15"
DATABASE_PROGRAMS = "/usr/lib/postgresql/15/bin"
S3_IMAGE = "mirror.lab/utilities/seaweedfs:4"
CURL_IMAGE = "mirror.lab/utilities/curl:8"
FROM_DEBIAN = {
    # Debian 13's PgBouncer is nearer to the catalogue's release than Debian 12's.
    "cloudnative-pg/pgbouncer": ("trixie", "base-files,busybox,dash,pgbouncer"),
    "utilities/postgresql": ("bookworm", "busybox,dash,postgresql-15"),
    # Newer than the server, as the default image is for most databases.
    "library/postgres": ("trixie", "base-files,busybox,dash,postgresql-client-17"),
    "library/nginx": ("bookworm", "busybox,dash,nginx"),
    "utilities/curl": ("trixie", "base-files,busybox,dash,curl"),
}
# The package, its program's place, and the image above that it goes on top of, for a shell and a C library.
FROM_CONDA = {
    "rclone/rclone": ("rclone", "usr/local/bin/rclone", "library/nginx"),
    "utilities/seaweedfs": ("seaweedfs", "usr/local/bin/weed", "library/nginx"),
    # The chart's hook needs curl, and a shell that has `pipefail`.
    "chrislusf/seaweedfs": ("seaweedfs", "usr/bin/weed", "utilities/curl"),
    "library/traefik": ("traefik", "usr/local/bin/traefik", "utilities/curl"),
}
RECIPES = {name: repr(recipe) for name, recipe in FROM_DEBIAN.items()}
RECIPES |= {name: repr(recipe) + RECIPES[recipe[-1]] for name, recipe in FROM_CONDA.items()}


def stamp(name: str) -> Path:
    """Holds the recipe that the image was made from."""
    return LAB_HOME / "built-addon-images" / name.replace("/", "-")


def left_to_build() -> list[str]:
    return [name for name, recipe in RECIPES.items() if not stamp(name).exists() or stamp(name).read_text() != recipe]


def require_images() -> None:
    if left_to_build():
        pytest.skip("The add-ons' images are not there: run `python -m addons.programs` in tests/")


def from_debian(lab: ModuleType, name: str) -> None:
    suite, packages = FROM_DEBIAN[name]
    root = lab.WORK / name.replace("/", "-")
    run("mmdebstrap", "--variant=extract", f"--include={packages}", suite, root, lab.debian(), timeout=3600)
    for unused in ("usr/share/doc", "usr/share/locale", "usr/share/perl", "var/cache", "dev"):
        shutil.rmtree(root / unused, ignore_errors=True)
    run("chroot", root, "/bin/busybox", "--install", "-s", "/bin")
    # PostgreSQL refuses a user who has no name.
    lab.write(root / "etc/passwd", "nobody:x:65534:65534::/tmp:/bin/sh\n")
    for folder in ("tmp", "usr/local/bin"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    for program in root.glob("usr/lib/postgresql/*/bin/*"):
        (root / "usr/local/bin" / program.name).symlink_to("/" / program.relative_to(root))
    lab.publish(f"{name}:any", [lab.layer(root)], [])


def from_conda(lab: ModuleType, name: str) -> None:
    package, place, base = FROM_CONDA[name]
    program = Path(place).name
    manifest = lab.MIRROR / "blobs" / (lab.MIRROR / "tags" / base / "any").read_text()
    top = lab.layer(lab.folder_of(package, {place: lab.conda(package, package) / program}))
    lab.publish(f"{name}:any", [*json.loads(manifest.read_text())["layers"], top], [program])


def build(work: Path) -> None:
    sys.path.insert(0, str(LAB))
    import build as lab

    lab.WORK = work
    for name in left_to_build():
        print(f"lab: building {name}", flush=True)
        (from_debian if name in FROM_DEBIAN else from_conda)(lab, name)
        lab.write(stamp(name), RECIPES[name])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=LAB_HOME) as folder:
        Path(folder).chmod(0o755)  # apt downloads as a user of its own.
        build(Path(folder))
