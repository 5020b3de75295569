"""Takes Alibaba's API definitions out of its Python SDKs, as JSON for the fake. Run it once; it needs PyPI.

It also holds the committed signature vectors against the SDK's signer, and with --sign writes their signatures anew.
The SDKs go into a temporary folder, since they need an older `cryptography` than the tests have.
"""

import hashlib
import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
import typing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SPECS = ROOT / "target/alibaba-specs.json"
VECTORS = ROOT / "src-tauri/crates/clouds/tests/clouds/alibaba_vectors.json"
SIGNER = "alibabacloud-tea-openapi==0.4.8"
ACTIONS = {
    "alibabacloud-cs20151215==7.2.3": "CreateCluster DeleteCluster DescribeClusterDetail DescribeClusterResources"
    " DescribeClusterUserKubeconfig DescribeClustersForRegion DescribeKubernetesVersionMetadata DescribeRegions"
    " DescribeTaskInfo TagResources UpgradeCluster",
    "alibabacloud-vpc20160428==7.2.2": "DescribeEipAddresses DescribeNatGateways DescribeVSwitches DescribeVpcs"
    " DescribeZones",
    "alibabacloud-slb20140515==3.3.31": "DescribeLoadBalancers",
    "alibabacloud-sts20150401==1.2.0": "GetCallerIdentity",
}
PLAIN = {str: "string", int: "integer", bool: "boolean", float: "number"}
Schema = dict[str, Any]


def schema_of(kind: Any) -> Schema:
    if kind in PLAIN:
        return {"type": PLAIN[kind]}
    if typing.get_origin(kind) is list:
        return {"type": "array", "items": schema_of(typing.get_args(kind)[0])}
    if not hasattr(kind, "to_map"):
        return {}
    names = re.findall(r"if self\.(\w+) is not None:\n(?:.*for .*\n)?\s+result\['([^']+)'\]", inspect.getsource(kind))
    return object_of(kind, dict(names))


def object_of(model: Any, wire_names: dict[str, str]) -> Schema:
    """Of those of the model's attributes that `wire_names` has. Only its comments say which are required."""
    kinds = typing.get_type_hints(model.__init__) if model else {}
    required = re.findall(r"This parameter is required\.\n\s+self\.(\w+) =", inspect.getsource(model)) if model else []
    is_request = model and "Request" in model.__name__
    return {
        "type": "object",
        "additionalProperties": False,
        "properties": {wire: schema_of(kinds[name]) for name, wire in wire_names.items()},
        "required": [wire_names[name] for name in required if is_request and name in wire_names],
    }


def definition(package: str, action: str) -> Schema:
    client, models = (importlib.import_module(f"{package}.{part}") for part in ("client", "models"))
    wanted = f"{action.lower()}withoptions"
    [source] = [
        inspect.getsource(each) for name, each in vars(client.Client).items() if name.replace("_", "") == wanted
    ]
    stated = dict(re.findall(r"(version|method|pathname) = f?'(.*)',", source))
    request = getattr(models, f"{action}Request", None)

    def sent_in(place: str) -> Schema:
        pairs = re.findall(rf"{place}\['([^']+)'\] = request\.(\w+?)(?:_shrink)?\n", source)
        return object_of(request, {name: wire for wire, name in pairs})

    answer = typing.get_type_hints(getattr(models, f"{action}Response").__init__)["body"]
    path = re.sub(r"\{.*?\}", "([^/]+)", stated.pop("pathname"))
    return stated | {"path": path, "query": sent_in("query"), "body": sent_in("body"), "answer": schema_of(answer)}


def authorization(vector: dict[str, Any]) -> str:
    payload = hashlib.sha256(vector["body"].encode()).hexdigest()
    headers = vector["headers"] | {"host": vector["host"], "x-acs-content-sha256": payload}
    headers |= {"x-acs-date": vector["date"], "x-acs-signature-nonce": vector["nonce"]}
    if vector["token"]:
        headers |= {"x-acs-accesskey-id": vector["id"], "x-acs-security-token": vector["token"]}
    request = SimpleNamespace(method=vector["method"], pathname=vector["path"], query=vector["query"], headers=headers)
    signer = importlib.import_module("alibabacloud_tea_openapi.utils").Utils
    return signer.get_authorization(request, "ACS3-HMAC-SHA256", payload, vector["id"], vector["secret"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [
                sys.executable,
                "-m",
                "pip",
                "install",
                "-q",
                "--no-compile",
                "--no-warn-conflicts",
                "--target",
                folder,
                SIGNER,
                *ACTIONS,
            ],
            check=True,
        )
        sys.path.insert(0, folder)
        specs = {
            action: definition(pin.partition("==")[0].replace("-", "_"), action)
            for pin, actions in ACTIONS.items()
            for action in actions.split()
        }
        vectors = json.loads(VECTORS.read_text())
        signed = [vector | {"authorization": authorization(vector)} for vector in vectors]
    if "--sign" in sys.argv:
        VECTORS.write_text(json.dumps(signed, indent=2, ensure_ascii=False) + "\n")
    elif signed != vectors:
        raise SystemExit(f"Alibaba's signer disagrees with {VECTORS}.")
    SPECS.parent.mkdir(exist_ok=True)
    SPECS.write_text(json.dumps(specs))


if __name__ == "__main__":
    main()
