"""OpenTofu and its AWS provider, from conda-forge.

`python -m kops.programs` installs them, as root and outside the lab, where nothing can be downloaded.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support.lab import LAB, LAB_HOME

PACKAGES = ("opentofu==1.11.5", "terraform-provider-aws==6.46.0")
PREFIX = LAB_HOME / "opentofu"
TOFU = PREFIX / "bin/tofu"
STAMP = PREFIX / "installed"


def are_installed() -> bool:
    return STAMP.exists() and STAMP.read_text() == repr(PACKAGES)


def offline_settings(folder: Path) -> Path:
    """A file for TF_CLI_CONFIG_FILE, with which OpenTofu asks no registry. Skips the test without the programs."""
    if not are_installed():
        pytest.skip("OpenTofu is not there: run `python -m kops.programs` in tests/")
    settings = folder / "tofurc"
    settings.write_text(f'provider_installation {{\n  filesystem_mirror {{\n    path = "{PREFIX}/plugins"\n  }}\n}}\n')
    return settings


def finish() -> None:
    """The package files the provider under Terraform's registry only, and OpenTofu follows no symbolic link there."""
    mirror = PREFIX / "plugins/registry.opentofu.org"
    shutil.rmtree(mirror, ignore_errors=True)
    shutil.copytree(PREFIX / "plugins/registry.terraform.io", mirror, copy_function=os.link)
    STAMP.write_text(repr(PACKAGES))


if __name__ == "__main__" and not are_installed():
    sys.path.insert(0, str(LAB))
    from conda import install

    with tempfile.TemporaryDirectory(dir=LAB_HOME) as cache:
        install(PREFIX, Path(cache), *PACKAGES)
    finish()
