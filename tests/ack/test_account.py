"""An account at Alibaba Cloud: its signatures, its check and its catalogue."""

import hashlib
import itertools
import json

from ack.specs import VECTORS
from clouds.fakes.alibaba import TEMPORARY_KEY, wire


def test_the_fake_expects_the_signatures_of_alibabas_signer():
    for vector in json.loads(VECTORS.read_text()):
        body = vector["body"].encode()
        headers = vector["headers"] | {"host": vector["host"], "x-acs-content-sha256": hashlib.sha256(body).hexdigest()}
        headers |= {"x-acs-date": vector["date"], "x-acs-signature-nonce": vector["nonce"]}
        if vector["token"]:
            headers |= {"x-acs-accesskey-id": vector["id"], "x-acs-security-token": vector["token"]}
        request = wire.canonical(vector["method"], vector["path"], vector["query"], headers, body)
        assert vector["authorization"].endswith(f"Signature={wire.signature(vector['secret'], request)}")


def test_the_check_names_the_owner_and_each_missing_right(planner):
    check = planner.slipway.json("account", "check", "mine")
    assert (check["owner"]["id"], check["missing"]) == (planner.fake.owner, [])
    planner.fake.denied = {"DescribeVpcs", "DescribeLoadBalancers"}
    assert len(planner.slipway.json("account", "check", "mine", status=1)["missing"]) == 2


def test_the_catalogue_has_every_page_though_calls_are_throttled(planner):
    numbers = itertools.count()
    planner.fake.throttle = lambda _: next(numbers) % 4 == 1
    assert "eu-central-1" in planner.slipway.run("account", "regions", "mine").stdout
    listed = planner.slipway.run("account", "networks", "mine", "--region", planner.fake.region, "--json").stdout
    wanted = [name for name in planner.fake.network.things if name.startswith(("vpc-", "vsw-"))]
    assert (len(wanted), [name for name in wanted if name not in listed]) == (7, [])


def test_a_temporary_key_works_and_no_refusal_shows_its_token(planner):
    fake, path = planner.fake, planner.fake.folder / "temporary.env"
    values = {"ACCESS_KEY_ID": TEMPORARY_KEY, "ACCESS_KEY_SECRET": fake.secret, "SECURITY_TOKEN": fake.token}
    path.write_text("".join(f"export ALIBABA_CLOUD_{name}='{value}'\n" for name, value in values.items()))
    planner.slipway.run("account", "replace", "mine", "--from", path, "--yes")
    planner.slipway.run("account", "check", "mine")
    for changed in ("token", "secret"):
        setattr(fake, changed, "dummyOtherValue")
        result = planner.slipway.run("account", "check", "mine", status=1)
        assert "refused the credentials" in result.text
        assert values["SECURITY_TOKEN"] not in result.text
