"""The image that `slipway` packs of itself."""

import gzip
import hashlib
import io
import json
import tarfile

import pytest

from support.lab import run


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


@pytest.mark.slow
def test_the_image_is_sound_repeatable_and_runs_with_nothing_else(slipway, tmp_path):
    first, second, root = tmp_path / "first.tar", tmp_path / "second.tar", tmp_path / "root"
    told = slipway.json("sync", "--write-image", first)
    assert slipway.json("sync", "--write-image", second) == told
    assert digest(first.read_bytes()) == digest(second.read_bytes())
    assert not slipway.data.exists()
    with tarfile.open(first) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}

    def blob(descriptor):
        data = files["blobs/" + descriptor["digest"].replace(":", "/")]
        assert (digest(data), len(data)) == (descriptor["digest"], descriptor["size"])
        return data

    assert json.loads(files["oci-layout"]) == {"imageLayoutVersion": "1.0.0"}
    (entry,) = json.loads(files["index.json"])["manifests"]
    assert entry["annotations"]["io.containerd.image.name"] == told["reference"]
    manifest = json.loads(blob(entry))
    config, layer = json.loads(blob(manifest["config"])), gzip.decompress(blob(manifest["layers"][0]))
    assert (config["architecture"], config["rootfs"]["diff_ids"]) == (told["architecture"], [digest(layer)])

    with tarfile.open(fileobj=io.BytesIO(layer)) as unpacked:
        unpacked.extractall(root)
    how = config["config"]
    assert how["User"] == "65532:65532"
    inside = ["env", *how["Env"], "chroot", f"--userspec={how['User']}", root, *how["Entrypoint"]]
    assert run(*inside, "--version") == slipway.run("--version").stdout


def test_a_file_that_cannot_be_written_is_named(slipway, tmp_path):
    said = slipway.run("sync", "--write-image", tmp_path / "absent/image.tar", status=1).text
    assert "absent/image.tar" in said
    assert "cannot be written" in said
