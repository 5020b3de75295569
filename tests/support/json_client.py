"""JSON over one kept-alive connection to loopback. Give each thread a client of its own."""

import http.client
import json
import select
import ssl
import time
from typing import Any

MOST_RETRIES = 10


class RefusedError(RuntimeError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class JsonClient:
    def __init__(self, port: int, tls: ssl.SSLContext | None = None) -> None:
        self._connection = (
            http.client.HTTPSConnection("127.0.0.1", port, timeout=300, context=tls)
            if tls
            else http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        )

    def get(self, path: str) -> Any:
        return json.loads(self.send("GET", path))

    def post(self, path: str, body: object) -> Any:
        return json.loads(self.send("POST", path, body))

    def patch(self, path: str, body: object, kind: str = "strategic-merge-patch") -> Any:
        return json.loads(self.send("PATCH", path, body, f"application/{kind}+json"))

    def delete(self, path: str) -> Any:
        return json.loads(self.send("DELETE", path))

    def send(self, method: str, path: str, body: object = None, content_type: str = "application/json") -> bytes:
        data = None if body is None else json.dumps(body).encode()
        for _ in range(MOST_RETRIES):
            response, answer = self._exchange(method, path, data, content_type)
            # An API server asks for a pause while it fills its cache of a new kind.
            if response.status != 429 or not (pause := response.getheader("Retry-After")):
                break
            time.sleep(int(pause))
        if response.status >= 300:
            raise RefusedError(response.status, f"{method} {path}: {response.status} {answer.decode()}")
        return answer

    def _exchange(
        self, method: str, path: str, data: bytes | None, content_type: str
    ) -> tuple[http.client.HTTPResponse, bytes]:
        connection = self._connection
        # An idle connection has something to read only when the server has closed it, as in a restart.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        try:
            connection.request(method, path, data, {"Content-Type": content_type})
            response = connection.getresponse()
            return response, response.read()
        except BaseException:
            connection.close()
            raise

    def close(self) -> None:
        self._connection.close()
