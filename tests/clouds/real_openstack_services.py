"""Runs inside the chroot of `real_openstack.py`, on Debian's Python: with a name that service, and without one all.

There is no message broker and no database server. Nova's parts share one process, and with it an in-memory transport.
Each service takes one request at a time, which SQLite needs.
"""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

STATE = "/mnt"
# By the path that each is served under.
PORTS = {"identity": 5000, "image": 9292, "placement": 8778, "networking": 9696, "compute": 8774}
URLS = {name: f"http://127.0.0.1:{port}/{name}" for name, port in PORTS.items()}
ADMIN_PASSWORD = "dummy-admin-password"
HOSTS = ["host-a", "host-b"]
AS_ADMIN = f"""
auth_type = password
auth_url = {URLS["identity"]}/v3
username = admin
password = {ADMIN_PASSWORD}
project_name = admin
user_domain_id = default
project_domain_id = default
"""
COMMON = f"""
[DEFAULT]
transport_url = fake://
state_path = {STATE}
use_stderr = true
[oslo_concurrency]
lock_path = {STATE}/locks
[oslo_policy]
policy_file = {STATE}/NAME-policy.json
policy_dirs = {STATE}/none
[keystone_authtoken]{AS_ADMIN}
www_authenticate_uri = {URLS["identity"]}
interface = public
[database]
connection = sqlite:///{STATE}/NAME.db
sqlite_synchronous = false
"""
OWN = {
    "keystone": f"""
[fernet_tokens]
key_repository = {STATE}/fernet
[fernet_receipts]
key_repository = {STATE}/fernet
[identity]
password_hash_rounds = 4
""",
    "glance-api": f"""
[DEFAULT]
api_limit_max = 2
[paste_deploy]
flavor = keystone
[glance_store]
filesystem_store_datadir = {STATE}/images
""",
    "placement": f"""
[placement_database]
connection = sqlite:///{STATE}/placement.db
sync_on_startup = true
""",
    "neutron": """
[DEFAULT]
core_plugin = ml2
service_plugins = router
api_paste_config = /etc/neutron/api-paste.ini
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false
dhcp_agent_notification = false
agent_down_time = 1000000
pagination_max_limit = 2
[ml2]
type_drivers = vxlan
tenant_network_types = vxlan
mechanism_drivers = openvswitch
extension_drivers = port_security
[ml2_type_vxlan]
vni_ranges = 1:200
""",
    "nova": f"""
[DEFAULT]
compute_driver = fake.FakeDriver
my_ip = 127.0.0.1
service_down_time = 1000000
[api]
max_limit = 2
[api_database]
connection = sqlite:///{STATE}/nova-api.db
sqlite_synchronous = false
[wsgi]
api_paste_config = /etc/nova/api-paste.ini
[vnc]
enabled = false
[glance]
endpoint_override = {URLS["image"]}
[neutron]{AS_ADMIN}
endpoint_override = {URLS["networking"]}
[placement]{AS_ADMIN}
endpoint_override = {URLS["placement"]}
""",
}


def listens(name: str) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", PORTS[name]))


def identity() -> Any:
    os.mkdir(f"{STATE}/fernet", 0o700)
    bootstrap = ["bootstrap", "--bootstrap-password", ADMIN_PASSWORD, "--bootstrap-public-url", URLS["identity"]]
    owner = ["--keystone-user", "root", "--keystone-group", "root"]
    for command in (["db_sync"], ["fernet_setup", *owner], [*bootstrap, "--bootstrap-region-id", "RegionOne"]):
        subprocess.run(["keystone-manage", "--config-file", f"{STATE}/keystone.conf", *command], check=True)
    os.environ["OS_KEYSTONE_CONFIG_FILES"] = f"{STATE}/keystone.conf"
    from keystone.server import wsgi

    return wsgi.initialize_public_application()


def image() -> Any:
    subprocess.run(["glance-manage", "--config-file", f"{STATE}/glance-api.conf", "db_sync"], check=True)
    os.environ["OS_GLANCE_CONFIG_DIR"] = STATE
    os.symlink("/etc/glance/glance-api-paste.ini", f"{STATE}/glance-api-paste.ini")
    from glance.common import wsgi_app

    return wsgi_app.init_app()


def placement() -> Any:
    os.environ["OS_PLACEMENT_CONFIG_DIR"] = STATE
    from placement import wsgi

    return wsgi.init_application()


def networking() -> Any:
    from neutron.common import config
    from neutron.db.migration.models import head
    from neutron_lib import context
    from neutron_lib.db import api
    from neutron_lib.plugins import directory

    config.register_common_config_options()
    config.init(["--config-file", f"{STATE}/neutron.conf"])
    config.setup_logging()
    # Its migrations alter tables in ways that SQLite cannot.
    head.get_metadata().create_all(api.CONTEXT_WRITER.get_engine())
    app = config.load_paste_app("neutron")
    # No agent runs, but a port is bound only to a host from which one has reported.
    settings = {"tunnel_types": ["vxlan"], "bridge_mappings": {}}
    agent = {"agent_type": "Open vSwitch agent", "binary": "agent", "topic": "N/A", "configurations": settings}
    for host in HOSTS:
        directory.get_plugin().create_or_update_agent(context.get_admin_context(), {**agent, "host": host})
    return app


def compute() -> Any:
    from nova import config, context, objects, service
    from nova.api import wsgi
    from nova.cmd import manage
    from nova.objects import host_mapping
    from oslo_log import log

    objects.register_all()
    config.parse_args(["nova", "--config-file", f"{STATE}/nova.conf"])
    log.setup(config.CONF, "nova")
    manage.ApiDbCommands().sync()
    manage.CellV2Commands().map_cell0(f"sqlite:///{STATE}/nova-cell0.db")
    manage.CellV2Commands().create_cell("cell1")
    manage.DbCommands().sync()
    deadline = time.monotonic() + 600
    while not (listens("identity") and listens("placement")):
        assert time.monotonic() < deadline, "Keystone or Placement has not started"
        time.sleep(0.5)
    service.Service.create(binary="nova-conductor", topic="conductor").start()
    for host in HOSTS:
        service.Service.create(binary="nova-compute", topic="compute", host=host).start()
    host_mapping.discover_hosts(context.get_admin_context())
    service.Service.create(binary="nova-scheduler", topic="scheduler").start()
    return wsgi.Loader().load_app("osapi_compute")


def serve(name: str) -> None:
    if name in ("compute", "networking"):
        import eventlet

        eventlet.monkey_patch()
    app = globals()[name]()

    def below_prefix(environ: dict[str, Any], start_response: Any) -> Any:
        environ.update(SCRIPT_NAME=f"/{name}", PATH_INFO=environ["PATH_INFO"].removeprefix(f"/{name}"))
        return app(environ, start_response)

    import eventlet.wsgi

    listener = eventlet.listen(("127.0.0.1", PORTS[name]))
    eventlet.wsgi.server(listener, below_prefix, max_size=1, keepalive=False)


def start(name: str) -> bool:
    """Its socket in `STATE` is the only way in from outside the namespace."""
    with open(f"{STATE}/{name}.log", "w") as log:
        process = subprocess.Popen([sys.executable, __file__, name], stdout=log, stderr=log)
    while not listens(name):
        if process.poll() is not None:
            return False
        time.sleep(0.5)
    subprocess.Popen(["socat", "-t600", f"UNIX-LISTEN:{STATE}/{name}.sock,fork", f"TCP:127.0.0.1:{PORTS[name]}"])
    return True


def main() -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for name, own in OWN.items():
        for ending, text in ((".conf", COMMON.replace("NAME", name) + own), ("-policy.json", "{}")):
            with open(f"{STATE}/{name}{ending}", "w") as file:
                file.write(text)
    # The services leave reading transactions open, which in any other mode would lock writers out.
    for name in ("keystone", "glance-api", "placement", "neutron", "nova", "nova-api", "nova-cell0"):
        sqlite3.connect(f"{STATE}/{name}.db").execute("PRAGMA journal_mode=WAL")
    with ThreadPoolExecutor(len(PORTS)) as pool:
        failed = [name for name, started in zip(PORTS, pool.map(start, PORTS), strict=True) if not started]
    if failed:
        sys.exit(f"These did not start: {failed}")
    print("ready", flush=True)
    # The tests hold the other end. This is the namespace's first process, so all end with it.
    sys.stdin.read()


if __name__ == "__main__":
    serve(sys.argv.pop()) if sys.argv[1:] else main()
