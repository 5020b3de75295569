"""Credential files that lean on another file: a private CA's certificate, and a cached single sign-on login."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from clouds.fakes.aws import FAKE as AWS
from clouds.fakes.aws.gate import SESSION, START_URL
from clouds.fakes.openstack import OpenStack
from clouds.machines import Machines
from support.authority import Authority
from support.cli import Slipway
from support.go_betweens import encrypting


def test_a_clouds_own_authority_is_trusted_for_that_account_alone(slipway: Slipway) -> None:
    own, stranger = (Authority(slipway.folder / name) for name in ("own", "stranger"))
    with (
        OpenStack(Machines(), slipway.folder).running() as fake,
        encrypting(urlsplit(fake.endpoint).port, own.server("IP:127.0.0.1")) as front,
    ):
        for name, authority in (("trusting", own), ("mistaken", stranger), ("plain", None)):
            file = fake.credentials()
            if authority:
                (slipway.folder / "ca.pem").write_text(authority.certificate.read_text(), encoding="utf-16")
                file.write_text(file.read_text() + "    cacert: ca.pem\n")
            source = ("--from", file, "--endpoint", f"https://127.0.0.1:{front.port}")
            slipway.run("account", "add", name, "--provider", "openstack", *source)

        assert fake.region in slipway.run("account", "regions", "trusting").stdout
        heard = len(fake.requests)
        for name in ("mistaken", "plain"):
            assert "certificate" in slipway.run("account", "regions", name, status=1).stderr
        assert len(fake.requests) == heard


@pytest.mark.slow
def test_a_profile_with_only_single_sign_on_uses_the_cached_login(slipway: Slipway) -> None:
    with AWS(Machines(), slipway.folder).running() as fake:
        config = slipway.folder / "config"
        lines = ["[profile work]", f"sso_session = {SESSION}", f"sso_account_id = {fake.moto.id}"]
        lines += ["sso_role_name = operator", f"region = {fake.region}"]
        lines += [f"[sso-session {SESSION}]", f"sso_start_url = {START_URL}", f"sso_region = {fake.region}"]
        config.write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
        slipway.run("account", "add", "mine", "--provider", "aws", "--from", config, "--endpoint", fake.endpoint)
        assert "aws sso login --profile work" in slipway.run("account", "check", "mine", status=1).text

        fake.gate.cache_login(slipway.home)
        assert fake.moto.id in slipway.run("account", "check", "mine").stdout

        cache, spent = fake.gate.cache_login(slipway.home, lasts=timedelta(hours=-1)), fake.gate.refresh_token
        slipway.run("account", "check", "mine")
        assert fake.gate.refresh_token != spent
        assert fake.gate.refresh_token in cache.read_text()
