"""The contract against Debian's own OpenStack, and a cluster on the lab machines behind it."""

import pytest

from clouds import test_clusters as clusters
from clouds import test_contract as contract
from clouds.machines import LabMachines, Machines
from clouds.real_openstack import RealOpenStack
from clouds.tenant import NAME, tenant_of
from support.lab import check

pytestmark = pytest.mark.slow


@pytest.fixture
def tenant(tmp_path):
    with tenant_of("openstack", tmp_path, Machines(), RealOpenStack) as tenant:
        yield tenant


def test_what_is_made_admits_only_the_allowed(tenant):
    contract.test_a_plan_has_a_price_and_what_is_made_admits_only_the_allowed(tenant)


def test_a_kill_after_each_create_call_leaves_no_duplicate(tenant):
    contract.test_a_fault_at_each_create_call_leaves_no_duplicate(tenant, "killed after")


def test_a_half_built_cluster_in_the_users_network_is_deleted_whole(tenant):
    contract.test_a_cluster_that_was_killed_as_a_machine_was_made_is_deleted_whole(tenant)


def test_refusals_are_named_and_not_retried(tenant):
    contract.test_refusals_are_named_and_not_retried(tenant)


def test_a_cluster_is_made_and_deleted_to_nothing(tmp_path):
    with tenant_of("openstack", tmp_path, LabMachines("10.77.17"), RealOpenStack) as tenant:
        clusters.apply(tenant, 1, 0)
        check(tenant.slipway.kubeconfig(NAME), 1)
        tenant.delete()
