"""Kills and outages: afterwards each original has one copy, and each copy an original."""

import contextlib
import random
import time

import pytest

from syncer.space import MARK, TOKEN_VOLUME, condition, is_ungated, maybe, path, pod_spec, soon
from syncer.world import COPIES

BODIES = {
    "configmaps": {"data": {"a": "1"}},
    "services": {"spec": {"ports": [{"port": 80}]}},
    "pods": {"spec": pod_spec(volumes=[TOKEN_VOLUME])},
}


def await_convergence(space):
    """Each pod also has one Secret, with its token."""

    def copied(kind):
        marks = [each["metadata"]["annotations"] for each in space.copies(kind)]
        return sorted((each[f"{MARK}name"], each[f"{MARK}uid"]) for each in marks)

    def originals(kind):
        listed = space.tenant.get(path(space.name, kind))["items"]
        return sorted((each["metadata"]["name"], each["metadata"]["uid"]) for each in listed)

    pairs = [(kind, kind) for kind in BODIES] + [("secrets", "pods")]
    with contextlib.suppress(TimeoutError):
        soon("it has converged", lambda: all(copied(copy) == originals(kind) for copy, kind in pairs))
    for copy, kind in pairs:
        assert copied(copy) == originals(kind), copy


def toggle(space, kind, name):
    if space.get(kind, name):
        space.delete(kind, name)
    else:
        space.make(kind, name, **BODIES[kind])


def test_what_changed_while_it_was_down_is_caught_up(space, world):
    for kind in BODIES:
        for name in ("kept", "deleted", "replaced"):
            toggle(space, kind, name)
    await_convergence(space)
    kept = [space.copy(kind, "kept")["metadata"]["uid"] for kind in BODIES]
    world.kill()
    for kind in BODIES:
        for name in ("deleted", "replaced", "replaced", "new"):
            toggle(space, kind, name)
    world.start()
    await_convergence(space)
    assert [space.copy(kind, "kept")["metadata"]["uid"] for kind in BODIES] == kept


@pytest.mark.slow
def test_it_converges_however_often_it_is_killed(space, world):
    dice = random.Random(8)
    for _ in range(12):
        for _ in range(dice.randrange(5, 40)):
            toggle(space, dice.choice(list(BODIES)), f"name-{dice.randrange(15)}")
        world.kill()
        for _ in range(dice.randrange(10)):
            toggle(space, dice.choice(list(BODIES)), f"name-{dice.randrange(15)}")
        world.start()
    await_convergence(space)
    assert space.copies("pods")


def test_a_pod_that_ran_and_was_removed_unseen_does_not_run_again(space, world):
    space.make("pods", "job", spec=pod_spec(restartPolicy="Never"))
    uid = space.copy("pods", "job", is_ungated)["metadata"]["uid"]
    world.kill()
    assert condition(space.get("pods", "job"), f"{MARK}Released")["message"] == uid
    space.schedule("job")
    space.report("job", "Succeeded", {"terminated": {"exitCode": 0}})
    space.remove_copy("job")
    world.start()
    assert (
        space.original("pods", "job", lambda pod: pod["status"]["phase"] == "Failed")["status"]["reason"] == "Evicted"
    )
    assert space.copies("pods") == []


def test_a_pod_whose_copy_was_refused_still_runs_later(space):
    def enforce(level):
        labels = {"pod-security.kubernetes.io/enforce": level}
        space.host.patch(f"/api/v1/namespaces/{COPIES}", {"metadata": {"labels": labels}})

    container = {"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}
    space.make("pods", "job", spec=pod_spec(container, restartPolicy="Never"))
    space.event("job", "NotSynced")
    enforce("privileged")
    try:
        assert space.run("job")["status"]["phase"] == "Running"
    finally:
        enforce("baseline")


def test_a_new_syncer_rewrites_nothing(space, world):
    for kind in BODIES:
        toggle(space, kind, "web")
    space.run("web")
    await_convergence(space)
    world.kill()
    since = time.time()
    world.start()
    # Each kind's queue is worked in order, so these come after all that was there.
    for kind in BODIES:
        toggle(space, kind, "last")
        space.copy(kind, "last")
    assert [each for each in world.writes(since) if not each.startswith("create")] == []


def test_what_is_not_its_own_is_never_touched(space, world):
    space.make("configmaps", "settings", data={"a": "1"})
    where = space.on_host("configmaps", "settings")
    world.kill()
    space.host.patch(where, {"metadata": {"labels": {f"{MARK}id": "another"}}, "data": {"a": "theirs"}})
    world.start()
    space.change("configmaps", "settings", {"data": {"a": "2"}})
    space.delete("configmaps", "settings")
    space.make("configmaps", "settings", data={"a": "3"})
    assert "is not this tenant's" in space.event("settings", "NotSynced")["message"]
    assert space.host.get(where)["data"] == {"a": "theirs"}


@pytest.mark.slow
def test_a_tenant_that_does_not_answer_is_not_an_empty_one(space, world):
    space.make("configmaps", "settings", data={"a": "1"})
    uid = space.copy("configmaps", "settings")["metadata"]["uid"]
    world.tenant.stop()
    soon("the syncer has noticed", lambda: "cannot be watched" in world.log())
    world.tenant.start()
    space.make("configmaps", "after-outage")
    space.copy("configmaps", "after-outage")

    world.tenant.stop()
    world.launch()
    soon("the syncer waits", lambda: "waiting for" in world.log())
    assert not world.is_ready()
    world.tenant.start()
    space.make("configmaps", "after-start")
    space.copy("configmaps", "after-start")
    name = space.copy("configmaps", "settings")["metadata"]["name"]
    assert maybe(world.host, path(COPIES, "configmaps", name))["metadata"]["uid"] == uid


@pytest.mark.usefixtures("space")
def test_it_ends_cleanly_on_sigterm(world):
    world.process.terminate()
    assert world.process.wait(60) == 0
    world.kill()


@pytest.mark.parametrize(("contents", "words"), [(None, "cannot be read"), ("{}", "not the syncer's settings")])
def test_bad_settings_are_named(slipway, tmp_path, contents, words):
    if contents:
        (tmp_path / "settings.json").write_text(contents)
    said = slipway.run("sync", "--config", tmp_path, status=2).text
    assert words in said
    assert "settings.json" in said
