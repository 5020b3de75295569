"""Images of Debian's and conda-forge's programs, for the pods of add-ons and installations that the tests run.

`python -m addons.programs` makes them, as root and outside the lab, where nothing can be downloaded. They go on the
lab's mirror, under the names that the product uses where it has any.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support.lab import LAB, LAB_HOME

DATABASE_IMAGE = "mirror.lab/utilities/postgresql:15"
DATABASE_PROGRAMS = "/usr/lib/postgresql/15/bin"
S3_IMAGE = "mirror.lab/utilities/seaweedfs:4"
FROM_DEBIAN = {
    # Debian 13's PgBouncer is nearer to the catalogue's release than Debian 12's.
    "cloudnative-pg/pgbouncer": ("trixie", "base-files,busybox,dash,pgbouncer"),
    "utilities/postgresql": ("bookworm", "busybox,dash,postgresql-15"),
    # Newer than the server, as the default image is for most databases.
    "library/postgres": ("trixie", "base-files,busybox,dash,postgresql-client-17"),
    "library/nginx": ("bookworm", "busybox,dash,nginx"),
}
# The package and its program. Each goes on top of the last of Debian's, for a shell and a C library.
FROM_CONDA = {"rclone/rclone": ("rclone", "rclone"), "utilities/seaweedfs": ("seaweedfs", "weed")}
STAMP = LAB_HOME / "built-addon-programs"
CONTENTS = repr((FROM_DEBIAN, FROM_CONDA))


def are_built() -> bool:
    return STAMP.exists() and STAMP.read_text() == CONTENTS


def require_images() -> None:
    if not are_built():
        pytest.skip("The add-ons' images are not there: run `python -m addons.programs` in tests/")


def build(work: Path) -> None:
    sys.path.insert(0, str(LAB))
    import build as lab
    from common import run, write

    lab.WORK = work
    for name, (suite, packages) in FROM_DEBIAN.items():
        root = work / name.replace("/", "-")
        run("mmdebstrap", "--variant=extract", f"--include={packages}", suite, root, lab.debian())
        for unused in ("usr/share/doc", "usr/share/locale", "usr/share/perl", "var/cache", "dev"):
            shutil.rmtree(root / unused, ignore_errors=True)
        run("chroot", root, "/bin/busybox", "--install", "-s", "/bin")
        # PostgreSQL refuses a user who has no name.
        write(root / "etc/passwd", "nobody:x:65534:65534::/tmp:/bin/sh\n")
        for folder in ("tmp", "usr/local/bin"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        (root / "tmp").chmod(0o1777)
        for program in root.glob("usr/lib/postgresql/*/bin/*"):
            (root / "usr/local/bin" / program.name).symlink_to("/" / program.relative_to(root))
        base = lab.layer(root)
        lab.publish(f"{name}:any", [base], [])
    for name, (package, program) in FROM_CONDA.items():
        files = {f"usr/local/bin/{program}": lab.conda(package, package) / program}
        lab.publish(f"{name}:any", [base, lab.layer(lab.folder_of(package, files))], [program])
    STAMP.write_text(CONTENTS)


if __name__ == "__main__" and not are_built():
    with tempfile.TemporaryDirectory(dir=LAB_HOME) as folder:
        Path(folder).chmod(0o755)  # apt downloads as a user of its own.
        build(Path(folder))
