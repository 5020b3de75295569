"""The user's own Terraform, in place of OpenTofu."""

import shutil

import pytest

from clouds.tenant import NAME

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("terraform"), reason="No terraform is on PATH")]


def test_a_cluster_is_made_and_deleted_with_it(scene):
    scene.profile["kops"] = {"program": "terraform"}
    scene.apply()
    assert "Terraform has been successfully initialized" in scene.slipway.run("logs", NAME).stdout
    assert len(scene.nodes("workers")) == 2
    assert scene.plan()["changes"] == []
    scene.delete()
