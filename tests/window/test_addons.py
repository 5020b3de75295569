"""Add-ons and installations by clicks, on a real API server with the real Helm."""

from collections.abc import Callable
from pathlib import Path

from addons.samples import chart, entry, states, wanting
from installations.stand_in import GROUP, catalogue_with_crd, operating
from support.apiserver import apiserver
from support.cli import Slipway
from window.driver import ENTER, ESCAPE, Window
from window.flows import DETAILS, DIALOG

TAB = "[role=tab]"
PASSWORD = "typed-and-never-shown"


def open_cluster(window: Window, tab: str) -> None:
    window.click("test")
    window.click(tab, TAB)


def test_an_addon_is_installed_from_its_form_and_removed(
    slipway: Slipway, open_window: Callable[..., Window], tmp_path: Path
) -> None:
    catalogue = tmp_path / "catalogue"
    options = [
        {"key": "greeting", "label": "Greeting", "type": "text", "required": True},
        {"key": "password", "label": "Password", "type": "secret", "generate": True},
    ]
    values = {"greeting": "(( options.greeting ))", "auth": {"password": "(( options.password ))"}}
    entry(catalogue, "greeter", options=options, chart={"folder": "chart"}, values=values)
    chart(catalogue / "greeter/chart")
    with apiserver("test", nodes=3) as server:
        slipway.run("import", server.admin)
        slipway.apply(wanting(slipway, catalogues=[str(catalogue)]))
        window = open_window()
        open_cluster(window, "Add-ons")
        window.click("Browse the catalogue")
        window.see("cert-manager")
        window.photograph("addons-catalogue")
        window.click("PgBouncer")
        window.see("Add PgBouncer", DIALOG)
        window.photograph("addons-form")
        window.press(ESCAPE)

        window.fill("Search add-ons", "greet")
        window.click("Greeter")
        window.click("Continue")
        window.see("greeter needs the option", DIALOG)
        window.fill("Greeting", "<b>hello</b>")
        window.click("Continue")
        window.see("Install Greeter 1.0.0 in the namespace greeter", DIALOG)
        window.photograph("addons-plan")
        window.click("Install")
        window.see("In greeter", "main table")
        window.see("Ready", "main table")
        window.photograph("addons-installed")
        assert server.api.get("/api/v1/namespaces/greeter/configmaps/greeter")["data"]["greeting"] == "<b>hello</b>"

        window.click("More for Greeter")
        window.click("Show “Password”…")
        window.see(slipway.json("addon", "secret", "test", "greeter", "password")["secret"], DIALOG)
        window.press(ESCAPE)
        window.click("More for Greeter")
        window.click("Remove…")
        window.click("Remove")
        window.see("No add-ons yet")
        assert states(slipway) == {}


def test_the_operator_is_added_and_an_installation_is_created_and_hibernated(
    slipway: Slipway, open_window: Callable[..., Window], tmp_path: Path
) -> None:
    catalogue = catalogue_with_crd(tmp_path / "catalogue")
    with apiserver("test", nodes=3) as server, operating(server.admin, pods_run=False):
        slipway.run("import", server.admin)
        slipway.apply(wanting(slipway, catalogues=[str(catalogue)]))
        window = open_window()
        open_cluster(window, "Installations")
        window.click("Add the operator…")
        window.click("Continue")
        window.click("Install")

        window.click("New installation")
        window.fill("Name", "chat")
        window.fill("Domain", "chat.example.com")
        window.fill("Database URL", f"postgres://chat:{PASSWORD}@db.example.com/chat")
        window.see("are free", DIALOG)
        window.photograph("installation-form")
        window.click("Continue")
        window.see("Create the namespace mm-chat", DIALOG)
        assert PASSWORD not in window.text()
        window.photograph("installation-plan")
        window.click("Create installation")
        window.see("Stable", DETAILS)
        window.photograph("installation-details")

        window.click("Hibernate…")
        window.click("Hibernate")
        window.see("Hibernating", DETAILS)
        assert server.api.get(f"{GROUP}/namespaces/mm-chat/mattermosts/mm-chat")["spec"]["replicas"] == 0
        window.click("Database backups", TAB)
        window.photograph("installation-hibernating")


def test_a_draft_gets_a_pod_network_a_preset_and_an_addon_with_options(
    slipway: Slipway, open_window: Callable[..., Window]
) -> None:
    window = open_window()
    window.click("Profiles")
    window.click("New profile")
    window.fill("Addresses", "10.77.3.121" + ENTER)
    window.click("Continue")
    window.choose("Calico")
    window.script("document.querySelector('[aria-label=Add-ons]').scrollIntoView()")
    window.click("Minimal")
    window.see("Comes with a preset, where it is needed")
    window.click("Catalogue…")
    window.fill("Search add-ons", "nginx")
    window.see("Retired: use Traefik", DIALOG)
    window.photograph("draft-catalogue")
    window.click("Traefik")
    window.fill("Replicas", "3")
    window.click("Add")
    window.click("Done")
    window.photograph("draft-addons")
    window.click("Save profile")
    window.see("plugin: calico", "pre")
    (profile,) = (saved["profile"] for saved in slipway.json("profile", "list"))
    assert profile["addons"] == ["minimal", {"name": "traefik", "options": {"replicas": 3}}]
