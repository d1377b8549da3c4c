"""Servers on the loopback address."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Tests kill their clients."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send(self, status, body, *, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler):
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def model_server(script):
    """Speaks OpenAI's two APIs and Anthropic's. `script(payload)` gives a reply or a status."""
    payloads = []

    class ModelHandler(Handler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            payloads.append(payload)
            stops = payload.get("stop", payload.get("stop_sequences", ["unset"]))
            refused = not stops or None in stops or ("messages" in self.path and "seed" in payload)
            reply = 400 if refused else script(payload)
            if isinstance(reply, int):
                return self.send(reply, b'{"error": "refused"}')
            for stop in stops if isinstance(reply, str) else ():
                reply = reply.partition(stop)[0]
            if self.path.endswith("/messages"):
                blocks = reply if isinstance(reply, list) else [{"type": "text", "text": reply}]
                body = {"content": blocks if reply else []}
            else:
                body = {"choices": [{"index": 0, "text": reply, "message": {"content": reply}}]}
            return self.send(200, json.dumps(body).encode())

    with serving(ModelHandler) as server:
        server.payloads = payloads
        server.chat = {"model": "mock", "base_url": f"{server.url}/v1/chat/completions"}
        yield server


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def transformers_serve(program, model, log):
    port = free_port()
    command = [program, "serve", model, "--host", "127.0.0.1", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--device", "cpu", "--dtype", "float32"], stdout=output, stderr=output
        )
    try:
        for _ in range(1200):
            assert process.poll() is None, log.read_text()
            try:
                requests.get(f"{url}/health", timeout=60)
                break
            except requests.ConnectionError:
                time.sleep(0.25)
        yield url
    finally:
        process.kill()
        process.wait()
