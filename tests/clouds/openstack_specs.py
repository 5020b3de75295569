"""Takes OpenStack's API definitions out of its own packages, as JSON for the fake. Run it once; it needs PyPI.

The packages are not installed. Their defining modules are run from the wheels, with a stand-in for all else that they
import, which spares the tests some two hundred dependencies.
"""

import fnmatch
import importlib
import json
import subprocess
import sys
import tempfile
import zipfile
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

SPECS = Path(__file__).resolve().parents[2] / "target/openstack-specs.json"
WHEELS = "nova==34.0.0 neutron-lib==5.2.0 neutron==21.2.1 keystone==30.0.0 glance==33.0.0 cinder==29.0.0"
WHEELS += " octavia==19.0.0 octavia-lib==3.12.0"
DEFINING = [
    "nova.api.openstack.compute.schemas.*", "nova.api.validation.*_types", "keystone.auth.schema",
    "keystone.common.validation.parameter_types", "neutron_lib.api.definitions.*", "neutron_lib.constants",
    "neutron_lib.db.constants", "neutron.extensions.securitygroup", "neutron.extensions.standardattrdescription",
    "glance.api.v2.images", "cinder.api.schemas.volume_metadata", "cinder.api.validation.parameter_types",
    "octavia.api.v2.types.*", "octavia.common.constants", "octavia_lib.common.constants",
]  # fmt: skip
NEUTRON_EXTENSIONS = "network subnet port l3 external_net auto_allocated_topology port_security"
NEUTRON_EXTENSIONS += " security_groups_remote_address_group"
Schema = dict[str, Any]


def _typed(kind: str, **fixed: Any) -> Any:
    names = {"max_length": "maxLength", "min_length": "minLength"}
    return lambda **limits: {"type": kind, **fixed, **{names.get(key, key): value for key, value in limits.items()}}


# Octavia describes its bodies as WSME classes. With these in WSME's place, their attributes come out as JSON Schema.
WSME = SimpleNamespace(
    Base=object, text=str, StringType=_typed("string"), IntegerType=_typed("integer"),
    UuidType=_typed("string", format="uuid"), ArrayType=lambda item: [item], DictType=lambda *_: {"type": "object"},
    Enum=lambda _, *values: {"enum": values}, datetime=SimpleNamespace(datetime=str),
    wsattr=lambda kind, mandatory=False, **_: SimpleNamespace(kind=kind, mandatory=mandatory),
)  # fmt: skip
# What the defining modules compute with.
KNOWN: dict[str, dict[str, Any]] = {
    "wsme": {"types": WSME},
    "octavia.api.common.types": {
        **dict.fromkeys(["BaseType", "IdOnlyType", "NameOnlyType", "PageType"], object),
        **dict.fromkeys(["IPAddressType", "CidrType", "URLType", "URLPathType", "AlpnProtocolType"], _typed("string")),
    },
    "nova.objects.tag": {"MAX_TAG_LENGTH": 60},
    "nova.objects.instance": {"MAX_TAG_COUNT": 50},
    "glance.i18n": {"_": str},
    "oslo_config.cfg.CONF.image_format": {"disk_formats": ["qcow2", "raw", "iso"], "container_formats": ["bare"]},
}


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return importlib.import_module(f"{self.__name__}.{name}")

    def __call__(self, *_: object, **__: object) -> Any:
        return MagicMock()

    def __getitem__(self, _: object) -> Any:
        return self

    __deepcopy__ = __add__ = __radd__ = __getitem__

    def __iter__(self) -> Any:
        return iter([])

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return ()


class Wheels(MetaPathFinder, Loader):
    def __init__(self, folder: Path) -> None:
        wheels = [zipfile.ZipFile(path) for path in folder.glob("*.whl")]
        self.files = {name: wheel for wheel in wheels for name in wheel.namelist()}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return None if name.split(".")[0] in sys.stdlib_module_names else ModuleSpec(name, self, is_package=True)

    def source(self, name: str) -> bytes | None:
        path = name.replace(".", "/") + ".py"
        is_defining = path in self.files and any(fnmatch.fnmatch(name, pattern) for pattern in DEFINING)
        return self.files[path].read(path) if is_defining else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ModuleType(spec.name) if self.source(spec.name) else StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(KNOWN.get(module.__name__, {}))
        exec(self.source(module.__name__) or "", vars(module))


def nova() -> Schema:
    """As of microversion 2.61."""
    wanted = {
        "servers": "create_v257 create_response index_query_v226 detail_response_v247 show_response_v247",
        "flavors": "index_query detail_response_v261",
        "availability_zone": "index_response",
        "deferred_delete": "force_delete",
        "server_groups": "create_v215 create_response_v215 index_response_v215",
    }
    modules = {name: importlib.import_module(f"nova.api.openstack.compute.schemas.{name}") for name in wanted}
    return {f"{name}.{key}": vars(modules[name])[key] for name, keys in wanted.items() for key in keys.split()}


def neutron() -> Schema:
    """Each collection's attributes, with the flags that say where they may be used."""
    modules = [f"neutron_lib.api.definitions.{name}" for name in NEUTRON_EXTENSIONS.split()]
    collections: Schema = {}
    for module in map(importlib.import_module, [*modules, "neutron.extensions.securitygroup"]):
        extended = vars(module).get("EXTENDED_ATTRIBUTES_2_0", {})
        for name, attributes in (module.RESOURCE_ATTRIBUTE_MAP | extended).items():
            for key, rules in attributes.items():
                flags = {flag: rules.get(flag, False) for flag in ("allow_post", "allow_put", "is_filter")}
                optional = {"optional": "default" in rules, "validate": rules.get("validate") or {}}
                collections.setdefault(name, {})[key] = flags | optional
    # Neutron adds these two to every resource as it starts.
    description = importlib.import_module("neutron.extensions.standardattrdescription").DESCRIPTION_BODY["description"]
    for attributes in collections.values():
        attributes["description"] = {**description, "optional": True}
        attributes["project_id"] = attributes["tenant_id"] = {"allow_post": True, "is_filter": True, "optional": True}
    return collections


def from_wsme(kind: Any) -> Schema:
    if isinstance(kind, SimpleNamespace):
        return from_wsme(kind.kind)
    if isinstance(kind, list):
        return {"type": "array", "items": from_wsme(kind[0])}
    if isinstance(kind, dict):
        return kind
    if kind in (plain := {bool: "boolean", str: "string", int: "integer", float: "number", object: "object"}):
        return {"type": plain[kind]}
    inherited = {key: value for base in reversed(kind.__mro__) for key, value in vars(base).items()}
    own = {key: it for key, it in inherited.items() if key[0] != "_" and isinstance(it, SimpleNamespace | list | dict)}
    required = [key for key, value in own.items() if getattr(value, "mandatory", False)]
    properties = {key: from_wsme(value) for key, value in own.items()}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def octavia() -> Schema:
    wanted = {
        "load_balancer": "LoadBalancerRootPOST LoadBalancerRootResponse LoadBalancerFullRootResponse"
        " LoadBalancersRootResponse",
        "listener": "ListenerRootPUT ListenerRootResponse",
        "member": "MembersRootPUT MembersRootResponse",
        "provider": "ProvidersRootResponse",
    }
    modules = {name: importlib.import_module(f"octavia.api.v2.types.{name}") for name in wanted}
    return {key: from_wsme(vars(modules[name])[key]) for name, keys in wanted.items() for key in keys.split()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:", "-d", folder]
        subprocess.run([*download, *WHEELS.split()], check=True)
        sys.meta_path.insert(0, Wheels(Path(folder)))
        image = importlib.import_module("glance.api.v2.images").get_base_properties()
        specs = {
            "nova": nova(),
            "neutron": neutron(),
            "octavia": octavia(),
            "keystone": {"token_issue": importlib.import_module("keystone.auth.schema").token_issue},
            "cinder": {"metadata": importlib.import_module("cinder.api.schemas.volume_metadata").create},
            "glance": {"image": {"properties": image}},
        }
        sys.meta_path.pop(0)
    SPECS.parent.mkdir(exist_ok=True)
    SPECS.write_text(json.dumps(specs, default=lambda _: None))


if __name__ == "__main__":
    main()
