"""A proxy that answers for the Helm repositories of the catalogue, with small charts under the real names.

It passes nothing on. The lab's own hosts are exempt from it.
"""

import contextlib
import hashlib
import json
import os
import ssl
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from addons.samples import archive
from addons.specs import catalogue
from support.authority import Authority
from support.objects import Object

EXEMPT = "127.0.0.1,localhost,dl.k8s.io,get.helm.sh,github.com,raw.githubusercontent.com,mirror.lab"


def _repositories(folder: Path, charts: dict[str, list[Object]]) -> dict[str, bytes]:
    """Each file by its address."""
    files = {}
    for addon, contents in charts.items():
        entry, source = catalogue()[addon], folder / addon
        name, version, repository = entry["chart"]["name"], entry["version"], entry["chart"]["repository"]
        (source / "templates").mkdir(parents=True)
        (source / "Chart.yaml").write_text(json.dumps({"apiVersion": "v2", "name": name, "version": version}))
        (source / "templates/all.yaml").write_text("\n---\n".join(json.dumps(each, indent=1) for each in contents))
        packed = files[f"{repository}/chart.tgz"] = archive(source, name)
        listed = {"version": version, "urls": ["chart.tgz"], "digest": hashlib.sha256(packed).hexdigest()}
        files[f"{repository}/index.yaml"] = json.dumps({"entries": {name: [listed]}}).encode()
    return files


@contextlib.contextmanager
def served(folder: Path, charts: dict[str, list[Object]]) -> Iterator[dict[str, str]]:
    """`charts` has the objects of each add-on. Yields the variables that send a process here."""
    files, authority = _repositories(folder, charts), Authority(folder / "pki")
    pair = authority.server(*{f"DNS:{urlsplit(url).hostname}" for url in files})
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pair.certificate, pair.key)
    roots = folder / "roots.pem"
    roots.write_text(f"{Path(os.environ['SSL_CERT_FILE']).read_text()}\n{authority.certificate.read_text()}")

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self) -> None:
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(OSError), tls.wrap_socket(self.connection, server_side=True) as inner:
                Handler(inner, self.client_address, self.server)

        def do_GET(self) -> None:
            body = files.get(f"https://{self.headers['Host']}{self.path}", b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            proxy = f"http://127.0.0.1:{server.server_port}"
            yield {"HTTPS_PROXY": proxy, "NO_PROXY": EXEMPT, "SSL_CERT_FILE": str(roots)}
        finally:
            server.shutdown()
