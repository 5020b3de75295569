"""Importing in the window, by each way that it offers."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from support.apiserver import KUBECTL, ApiServer, apiserver, rule
from support.cli import Slipway
from support.importing import Plugin, combined, nodes
from window.driver import ENTER, ESCAPE, Window
from window.flows import DIALOG

pytestmark = pytest.mark.slow

ARN = "arn:aws:eks:eu-west-1:1:cluster/shop"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver(nodes=3) as started:
        yield started


def test_the_usual_kubeconfig_is_offered_and_a_command_needs_a_tick(
    server: ApiServer, slipway: Slipway, window: Window
) -> None:
    window.click("Import a kubeconfig")
    window.see("no kubeconfig to offer", DIALOG)
    window.photograph("import-empty")
    window.press(ESCAPE)
    window.gone(DIALOG)
    window.photograph("import-first-run")

    plugin = Plugin(slipway.home / "odd place" / "cloud-sign-in")
    plugin.give(token=server.user(rule("list watch", "nodes")).token)
    command = plugin.user(command="cloud-sign-in", args=["--cluster", "shop"], env=[{"name": "REGION", "value": "eu"}])
    insecure = {"certificate-authority-data": None, "insecure-skip-tls-verify": True}
    combined(
        slipway.home / ".kube/config",
        server.admin,
        server.kubeconfig(command, ARN),
        server.kubeconfig({"token": "dummy"}, MARKUP, insecure),
        server.kubeconfig({"auth-provider": {"name": "gcp"}}, "old-gke"),
    )
    window.click("Import a kubeconfig")
    for words in ("REGION=eu cloud-sign-in --cluster shop", "turns off the check", "old-gke", MARKUP):
        window.see(words, DIALOG)
    assert window.offers("Import 2 clusters")
    window.photograph("import-preview")
    window.click(MARKUP)
    window.click("test")
    window.click(ARN)
    window.see(f"slipway import --context {ARN}", DIALOG)
    window.click("Allow and import 1 cluster")

    window.see("Where is cloud-sign-in?", DIALOG)
    window.fill("Full path", "/nowhere" + ENTER)
    window.see("not the full path of a program", DIALOG)
    window.photograph("import-plugin-path")
    assert plugin.runs() == []
    window.fill("Full path", f"{plugin.path}{ENTER}")
    window.gone(DIALOG)
    window.see("3 nodes", "main")
    window.photograph("import-done")
    assert [cluster["name"] for cluster in slipway.json("list")] == [ARN]


def test_a_kubeconfig_is_pasted_picked_and_dropped(server: ApiServer, slipway: Slipway, window: Window) -> None:
    def viewer(name: str) -> Path:
        return server.user(rule("list watch", "nodes"), context=name).kubeconfig

    window.click("Import a kubeconfig")
    window.paste("Paste a kubeconfig", "users: [{token: hunter2")
    window.see("not valid YAML", DIALOG)
    window.photograph("import-bad-paste")
    window.choose_file("Choose files", "Choose kubeconfigs", viewer("picked"))
    window.see("picked", DIALOG)
    window.paste("Paste a kubeconfig", viewer("pasted").read_text())
    window.see("slipway import -", DIALOG)
    assert window.script("return document.activeElement.value") == ""
    window.photograph("import-pasted")
    window.press(ENTER)
    window.gone(DIALOG)
    window.see("3 nodes", "main")

    with window.dropping(viewer("dropped"), "Drop kubeconfigs"):
        window.photograph("import-dropping")
    window.click("Import 1 cluster")
    window.gone(DIALOG)
    assert len(nodes(slipway, "dropped")) == len(nodes(slipway, "pasted")) == 3

    (slipway.home / "bin").mkdir()
    (slipway.home / "bin/kubectl").symlink_to(KUBECTL)
    call = "return window.__TAURI_INTERNALS__.invoke('call', {name: 'run_kubectl', arguments: arguments[0]})"
    assert "general-0001" in window.script(call, {"name": "dropped", "line": "get nodes"})["stdout"]
