"""What every provider owes, whatever goes wrong. No machine boots here: `test_clusters.py` goes on from there."""

import itertools

import pytest

from clouds.fakes.azure.store import refused as azure_refusal
from clouds.machines import Machines
from clouds.tenant import ALLOWED, NAME, PROVIDERS, add_account, tenant_of
from support.cluster import another_computer

KUBELET = 10250
NAMESAKE = "another cluster of this name"


@pytest.fixture(params=PROVIDERS)
def tenant(request, tmp_path):
    with tenant_of(request.param, tmp_path, Machines()) as tenant:
        yield tenant


def test_a_plan_has_a_price_and_what_is_made_admits_only_the_allowed(tenant):
    fake, slipway = tenant.fake, tenant.slipway
    plan = slipway.json("plan", tenant.profile(3, 1))
    assert fake.resources() == tenant.at_first
    assert plan == slipway.json("plan", tenant.profile(3, 1))
    [item] = [each for each in plan["estimate"]["items"] if each["subject"] == "control" and fake.size in each["what"]]
    assert item["monthly"] == (fake.monthly and pytest.approx(3 * fake.monthly, abs=0.01))
    assert any(ALLOWED in choice["value"] for choice in plan["choices"])

    count = itertools.count()

    def throttle(_):
        number = next(count)
        if number % 29 == 11:
            fake.expire_tokens()
        return number % 37 == 3

    fake.throttle = throttle
    tenant.make("apply", tenant.profile(3, 1))
    fake.throttle = lambda _: False
    control_planes, [worker] = tenant.machines("control"), tenant.machines("workers")
    assert len(control_planes) == 3
    assert {change["subject"] for change in plan["changes"]} >= {*control_planes, worker}
    assert all(fake.admitted(name, 22) == {ALLOWED} for name in tenant.machines())
    assert ALLOWED in fake.admitted(control_planes[0], 6443)
    assert not fake.admitted(worker, 6443) | fake.admitted(worker, KUBELET) | fake.admitted(control_planes[0], KUBELET)
    is_balanced = not any("no balancer" in warning["cause"] for warning in plan["warnings"])
    assert fake.balanced() == (set(control_planes) if is_balanced else set())

    tenant.make("apply", tenant.profile(3, 1, network={"allow": ["198.51.100.7/32"]}))
    assert all(fake.admitted(name, 22) == {"198.51.100.7/32"} for name in tenant.machines())
    assert ALLOWED not in fake.admitted(control_planes[0], 6443)
    if hasattr(fake, "balancer_admits"):
        assert fake.balancer_admits() & {"198.51.100.7/32", ALLOWED, "0.0.0.0/0"} == {"198.51.100.7/32"}

    cluster_id = slipway.json("list")[0]["id"]
    assert cluster_id not in slipway.run("account", "search", "mine", "--region", fake.region, "--json").stdout
    with another_computer(tenant.cluster, "other") as other:
        add_account(other.slipway, fake, "mine")
        found = other.slipway.run("account", "search", "mine", "--region", fake.region, "--json", status=None).stdout
        assert NAMESAKE in other.slipway.run("plan", tenant.profile()).text
        assert NAMESAKE not in other.slipway.run("plan", tenant.profile(name="dem")).text
    assert all(each in found for each in (cluster_id, worker))
    assert NAME in slipway.run("account", "remove", "mine", "--yes", status=None).stderr
    tenant.delete()


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["killed before", "killed after", "answer lost"])
def test_a_fault_at_each_create_call_leaves_no_duplicate(tenant, fault):
    fake, is_due, struck = tenant.fake, True, 0

    def strike(_):
        nonlocal is_due, struck
        if not is_due:
            return True
        struck += 1
        is_due = fault != "killed before"
        if fault != "answer lost":
            tenant.process.kill()
        return False

    def rearm(_):
        nonlocal is_due
        is_due = True
        return True

    if fault == "killed before":
        fake.before_create, fake.after_create = strike, rearm
    else:
        # A call that is repeated under its idempotency key makes nothing, and is let through.
        before = [None]
        fake.before_create = lambda _: before.append(set(fake.resources())) or True
        fake.after_create = lambda request: set(fake.resources()) == before[-1] or strike(request)
    command = ["apply", tenant.profile(2, 1)]
    while not tenant.until_made(*command):
        command = ["resume", NAME]
        assert struck < 100
    assert not tenant.failures()
    assert struck >= 5
    assert len(tenant.machines()) == 3
    assert [key for key, count in tenant.new_resources().items() if key[1] and count > 1] == []
    tenant.delete()


def test_a_cluster_that_was_killed_as_a_machine_was_made_is_deleted_whole(tenant):
    def kill_at_the_first_machine(_):
        if tenant.fake.instances():
            tenant.process.kill()
        return not tenant.fake.instances()

    tenant.fake.after_create = kill_at_the_first_machine
    tenant.until_made("apply", tenant.profile(pools={"network": tenant.their_network}))
    assert tenant.machines()
    tenant.delete()


def test_refusals_are_named_and_not_retried(tenant):
    fake, command = tenant.fake, ["apply", tenant.profile(1, 0)]
    for refusal, code in [("quota", "quota"), ("capacity", "capacity"), ("permission", "forbidden")]:
        fake.refusal, fake.refused = refusal, 0
        error = tenant.slipway.json(*command, "--yes", status=1)["error"]
        assert (error["code"], fake.refused) == (code, 1), error
        command = ["resume", NAME]
    fake.refusal = None
    tenant.make(*command)
    assert len(tenant.machines()) == 1
    tenant.delete()


@pytest.mark.parametrize("tenant", ["tumblebug"], indirect=True)
def test_a_controller_that_the_cloud_lacks_is_refused_before_anything_is_made(tenant):
    refused = tenant.slipway.run("apply", tenant.profile(cloud={"controller": True}), "--yes", status=None)
    assert "no cloud controller" in refused.text
    assert tenant.fake.resources() == tenant.at_first


def test_a_dead_cluster_loses_its_balancers_and_its_volumes_only_by_choice(tenant):
    fake, slipway = tenant.fake, tenant.slipway
    tenant.make("apply", tenant.profile(cloud={"controller": fake.provider != "tumblebug"}))
    made = set(fake.resources())
    with fake.lock:
        fake.act_as_controller(slipway.json("list")[0]["id"])
        by_cluster = set(fake.resources()) - made
        fake.terminate(tenant.machines("workers")[0])
    refused = slipway.run("delete", NAME, status=None)
    assert "--yes" in refused.stderr
    assert by_cluster <= set(fake.resources())
    assert ("still costs money" in refused.text) == any(word in key for key in by_cluster for word in ("vol", "disk"))
    tenant.delete("--delete-volumes")


@pytest.mark.slow
def test_volumes_that_are_kept_stay_and_are_reported(tenant):
    fake, slipway = tenant.fake, tenant.slipway
    tenant.make("apply", tenant.profile(1, 0, cloud={"controller": fake.provider != "tumblebug"}))
    made = set(fake.resources())
    with fake.lock:
        fake.act_as_controller(slipway.json("list")[0]["id"])
        volumes = {key for key in set(fake.resources()) - made if "vol" in key or "disk" in key}
    left = slipway.json("delete", NAME, "--yes")["left"]
    assert len([each for each in left if "still costs money" in each["what"]]) == len(volumes)
    assert volumes <= set(fake.resources())
    assert (tenant.machines(), slipway.json("list")) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize("tenant", ["digitalocean", "tumblebug"], indirect=True)
def test_a_machine_that_fails_after_it_was_accepted_is_made_anew(tenant):
    def fail(why):
        if tenant.fake.provider == "digitalocean":
            tenant.fake.droplets_fail = bool(why)
        else:
            tenant.fake.infras.fails_late = why

    fail("The host was lost")
    assert tenant.slipway.json("apply", tenant.profile(1, 0), "--yes", status=1)["error"]["code"] == "cloud"
    fail("")
    tenant.make("resume", NAME)
    assert len(tenant.machines()) == 1
    tenant.delete()


@pytest.mark.parametrize("tenant", ["azure"], indirect=True)
def test_what_was_just_made_is_waited_for_while_it_is_not_found(tenant):
    tenant.fake.lag = 1
    tenant.make("apply", tenant.profile(3, 0))
    tenant.fake.lag = 0
    assert len(tenant.machines()) == 3
    assert tenant.fake.balanced() == set(tenant.machines())
    tenant.delete()


@pytest.mark.parametrize("tenant", ["azure"], indirect=True)
def test_anything_else_that_is_not_found_is_not_waited_for(tenant):
    asked = []

    def lacks_the_image(request):
        if "/virtualMachines/" in request.path:
            asked.append(request.path)
            raise azure_refusal(404, "PlatformImageNotFound", "The image is not available.")
        return True

    tenant.fake.before_create = lacks_the_image
    failed = tenant.slipway.run("apply", tenant.profile(1, 0), "--yes", status=None)
    assert failed.status
    assert "PlatformImageNotFound" in failed.text
    assert len(asked) == 1
    tenant.delete()
