"""Charts, manifests and catalogues that the tests write, and a profile that lists them."""

import contextlib
import hashlib
import io
import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.cli import Slipway
from support.lab import LAB_HOME

SETTINGS = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
immutable: {{ .Values.frozen }}
data: {greeting: {{ .Values.greeting | quote }}, version: {{ .Chart.Version | quote }}}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {password: {{ .Values.auth.password | quote }}}
"""
SERVER = """apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: {{ .Values.image | quote }}
          env: [{name: GREETING, value: {{ .Values.greeting | quote }}}]
          command: [sh, -c, {{ .Values.script | quote }}]
          readinessProbe: {exec: {command: [cat, /tmp/greeting]}, periodSeconds: 1}
---
{{- if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers: [{name: hook, image: registry.k8s.io/busybox:1, command: [sh, -c, {{ .Values.hook | quote }}]}]
{{- end }}
"""
VALUES = {
    "greeting": "hello",
    "frozen": False,
    "auth": {"password": "none"},
    "image": "registry.k8s.io/busybox:1",
    "script": 'echo "$GREETING" >/tmp/greeting; exec sleep 100000',
    "hook": "",
}
SCHEMA = {"properties": {"greeting": {"type": "string"}}}


def chart(folder: Path, version: str = "1.0.0", *, pods: bool = False) -> Path:
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    (folder / "Chart.yaml").write_text(json.dumps({"apiVersion": "v2", "name": "greeter", "version": version}))
    (folder / "values.yaml").write_text(json.dumps(VALUES))
    (folder / "values.schema.json").write_text(json.dumps(SCHEMA))
    (folder / "templates/settings.yaml").write_text(SETTINGS)
    if pods:
        (folder / "templates/server.yaml").write_text(SERVER)
    return folder


def archive(path: Path, name: str = "greeter") -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        tar.add(path, name)
    return packed.getvalue()


@contextlib.contextmanager
def in_registry(name: str, version: str, packed: bytes) -> Iterator[str]:
    """Yields the chart's address on the lab's mirror."""
    mirror = LAB_HOME / "mirror"

    def blob(data: bytes, kind: str) -> dict[str, Any]:
        digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        (mirror / "blobs" / digest).write_bytes(data)
        return {"mediaType": f"application/vnd.{kind}", "digest": digest, "size": len(data)}

    about = json.dumps({"apiVersion": "v2", "name": "greeter", "version": version}).encode()
    parts = [blob(about, "cncf.helm.config.v1+json"), blob(packed, "cncf.helm.chart.content.v1.tar+gzip")]
    manifest = blob(json.dumps({"schemaVersion": 2, "config": parts[0], "layers": parts[1:]}).encode(), "")
    tag = mirror / "tags" / name / version
    tag.parent.mkdir(parents=True, exist_ok=True)
    tag.write_text(manifest["digest"])
    try:
        yield f"oci://ghcr.io/{name}"
    finally:
        for file in (tag, *(mirror / "blobs" / each["digest"] for each in (*parts, manifest))):
            file.unlink(missing_ok=True)


def config_map(name: str, **data: str) -> dict[str, Any]:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def manifest(path: Path, *objects: dict[str, Any]) -> str:
    path.write_text("\n---\n".join(map(json.dumps, objects)))
    return str(path)


def entry(catalogue: Path, name: str, **keys: Any) -> None:
    (catalogue / name).mkdir(parents=True, exist_ok=True)
    (catalogue / name / "addon.yaml").write_text(json.dumps({"title": name.title(), "purpose": "Tests.", **keys}))


def wanting(slipway: Slipway, *addons: object, **keys: Any) -> Path:
    """The profile of the imported cluster `test`."""
    path = slipway.folder / "wanted.json"
    path.write_text(json.dumps({"name": "test", "backend": "imported", "addons": addons, **keys}, indent=1))
    return path


def states(slipway: Slipway, cluster: str = "test") -> dict[str, str]:
    return {each["name"]: each["state"] for each in slipway.json("addon", "list", cluster)}


def save_password(slipway: Slipway, name: str, password: str) -> None:
    file = slipway.folder / "password"
    file.write_text(password)
    slipway.run("credential", "add", name, "--password", "--password-file", file)
    file.unlink()
