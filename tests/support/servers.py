"""Servers on the loopback address."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Tests kill their clients."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send(self, status, body, *, length=None, headers=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def stream(self, events):
        """An event is JSON, text as it is, or None for a connection that breaks."""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            if event is None:
                self.close_connection = True
                return
            text = event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler, port=0):
    with _Server(("127.0.0.1", port), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield server
        finally:
            server.shutdown()


@dataclass
class Raw:
    """A response as it is. With no status, the connection is dropped."""

    status: int | None
    body: object = ""
    headers: dict | None = None


@dataclass
class Stream:
    events: object


class CutOff(str):
    """A reply that hit its budget."""


def _body(path, reply):
    """A word is a token."""
    tokens = len(reply.split()) if isinstance(reply, str) else 0
    if path.endswith("/messages"):
        blocks = reply if isinstance(reply, list) else [{"type": "text", "text": reply}]
        reason = "max_tokens" if isinstance(reply, CutOff) else "end_turn"
        usage = {"output_tokens": tokens}
        return {"content": blocks if reply else [], "stop_reason": reason, "usage": usage}
    choice = {"message": {"content": reply}} if "/chat/" in path else {"text": reply}
    choice |= {"index": 0, "finish_reason": "length" if isinstance(reply, CutOff) else "stop"}
    return {"choices": [choice], "usage": {"completion_tokens": tokens}}


def events_of(body, usage=True):
    """The stream of a whole response, with each text in two pieces."""

    def halves(text):
        return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))

    if "content" in body:
        yield {"type": "message_start", "message": {"usage": body["usage"] | {"output_tokens": 1}}}
        for block in body["content"]:
            kind = block["type"]
            yield {"type": "content_block_start", "content_block": {"type": kind, kind: ""}}
            for piece in halves(block.get(kind, "")):
                yield {
                    "type": "content_block_delta",
                    "delta": {"type": f"{kind}_delta", kind: piece},
                }
        reason = {"stop_reason": body["stop_reason"]}
        yield {"type": "message_delta", "delta": reason, "usage": body["usage"]}
        yield {"type": "message_stop"}
        return
    (choice,) = body["choices"]
    for key, text in choice.get("message", {"text": choice.get("text")}).items():
        for piece in halves(text or ""):
            yield {"choices": [{"delta": {key: piece}} if "message" in choice else {key: piece}]}
    yield {"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield from [{"choices": [], "usage": body["usage"]}] * usage
    yield "data: [DONE]\n\n"


@contextmanager
def model_server(script, port=0):
    """Speaks OpenAI's two APIs and Anthropic's.

    `script(payload)` gives a reply, a whole body as a dict, a status, a Raw response or a Stream.
    Only a reply is streamed on request.
    """
    payloads, headers = [], []

    class ModelHandler(Handler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            payloads.append(payload)
            headers.append(self.headers)
            stops = payload.get("stop", payload.get("stop_sequences", ["unset"]))
            refused = not stops or None in stops or ("messages" in self.path and "seed" in payload)
            reply = 400 if refused else script(payload)
            for stop in stops if type(reply) is str else ():
                reply = reply.partition(stop)[0]
            if payload.get("stream") and not isinstance(reply, (int, dict, Raw, Stream)):
                reply = Stream(events_of(_body(self.path, reply), "stream_options" in payload))
            if isinstance(reply, Stream):
                self.stream(reply.events)
                return
            if isinstance(reply, int):
                reply = Raw(reply, {"error": "refused"})
            elif not isinstance(reply, Raw):
                reply = Raw(200, reply if isinstance(reply, dict) else _body(self.path, reply))
            if reply.status is None:
                self.close_connection = True
                return
            text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            self.send(reply.status, text.encode(), headers=reply.headers)

    with serving(ModelHandler, port) as server:
        server.payloads, server.headers = payloads, headers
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
