import http.client
import json
import re
import subprocess
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os import environ
from pathlib import Path
from types import SimpleNamespace

import httpx

CHECKOUT = Path(__file__).parents[2]


def unique():
    return uuid.uuid4().hex[:12]


def until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value


class Server:
    """The built `holdpoint serve`, and its owner, Ada."""

    def __init__(self, data):
        self._data, self._setup_token = data, uuid.uuid4().hex
        self.start(port=0)
        self._http = httpx.Client(base_url=self.url, timeout=30, headers={"connection": "close"})
        token = self.api("POST", "/v1/setup", {"token": self._setup_token, "name": "Ada"})["token"]
        self._http.headers["authorization"] = f"Bearer {token}"

    def start(self, port=None):
        port = httpx.URL(self.url).port if port is None else port
        flags = ["--json", "--port", str(port), "--data", self._data, "--allow-private-webhooks"]
        self._process = subprocess.Popen(
            ["node", CHECKOUT / "bin/holdpoint.js", "serve", *flags],
            env=environ | {"HOLDPOINT_SETUP_TOKEN": self._setup_token},
            stdout=subprocess.PIPE,
        )
        self.url = json.loads(self._process.stdout.readline())["localUrl"]

    def stop(self):
        self._process.terminate()
        self._process.communicate()

    def close(self):
        self._http.close()
        self.stop()

    def api(self, method, route, body=None, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        response = self._http.request(method, route, json=body, headers=headers)
        assert response.is_success, response.text
        return response.json()

    def add_agent(self):
        made = self.api("POST", "/v1/agents", {"name": f"agent-{unique()}"})
        return made["agent"] | {"key": made["key"]}

    def set_policy(self, agent, *rules):
        self.api("PATCH", f"/v1/agents/{agent['id']}", {"toolPolicy": rules})

    def read(self, ask):
        return self.api("GET", f"/v1/asks/{ask['id']}")

    def decide(self, ask, action, token=None, **decision):
        return self.api("POST", f"/v1/asks/{ask['id']}/answer", {"action": action, **decision}, token)

    def will(self, action, **decision):
        """An `on_ask` with which a person decides."""
        return lambda ask: self.decide(ask, action, **decision)

    def will_say(self, text):
        return self.will("answer", answers={"q1": {"text": text}})


class Listener:
    """An HTTP server on loopback, which keeps the requests that it gets."""

    def __init__(self):
        self.requests = []
        listener = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                request = SimpleNamespace(line=f"{self.command} {self.path}", headers=self.headers, body=body)
                listener.requests.append(request)
                # The client, or the server behind a proxy, may have gone.
                with suppress(OSError, http.client.HTTPException):
                    if reply := listener.reply(request):
                        status, headers, content = reply
                        self.send_response(status)
                        for name, value in headers.items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def reply(self, _request):
        return 204, {}, b""

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.line)]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Proxy(Listener):
    """Passes requests to the server, but for the faults that a test lines up. Each fault happens once."""

    def __init__(self, target):
        super().__init__()
        self._target = httpx.URL(target)
        self.faults = []

    def lose_reply(self, pattern):
        """The server does the work, and the connection closes before its reply."""
        self.faults.append((pattern, lambda request: self.forward(request) and None))

    def answer_instead(self, pattern, status, body=b"", headers=None):
        self.faults.append((pattern, lambda _: (status, headers or {}, body)))

    def reply(self, request):
        fault = next((fault for fault in self.faults if re.search(fault[0], request.line)), None)
        if fault is None:
            return self.forward(request)
        self.faults.remove(fault)
        return fault[1](request)

    def forward(self, request):
        connection = http.client.HTTPConnection(self._target.host, self._target.port)
        try:
            connection.request(*request.line.split(), request.body, dict(request.headers))
            response = connection.getresponse()
            kept = {name: response.headers[name] for name in ("content-type", "content-encoding")}
            return response.status, {name: value for name, value in kept.items() if value}, response.read()
        finally:
            connection.close()
