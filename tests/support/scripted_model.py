"""A local server that speaks Anthropic's Messages protocol and follows a script.

A script maps lanes to steps. A request is in the lane named by the last `[[lane]]` in the user's text, or in `main`,
so a subagent gets its own. A step is `{"text": …}` or `{"tool": …, "input": …}`. In a step, `<<pattern>>` stands for
the group of the pattern's last match in the request, which lets a step use an id from an earlier result.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KILL = {"kill": True}
"""A step that kills the agent while it waits for the reply."""


def _user_text(body):
    contents = [message["content"] for message in body.get("messages", []) if message["role"] == "user"]
    parts = [part for content in contents for part in ([{"text": content}] if isinstance(content, str) else content)]
    return "\n".join(part.get("text", "") for part in parts)


def _fill(value, request):
    if isinstance(value, str):
        return re.sub(r"<<(.+?)>>", lambda slot: re.findall(slot[1], request)[-1], value)
    if isinstance(value, dict):
        return {key: _fill(item, request) for key, item in value.items()}
    return [_fill(item, request) for item in value] if isinstance(value, list) else value


def message_for(step, body, number):
    block = {"type": "text", "text": step.get("text", "")}
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{id(body):x}_{number}", "name": step["tool"], "input": step["input"]}
    return {
        "id": f"msg_{id(body):x}_{number}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [block],
        "stop_reason": step.get("stop_reason", "tool_use" if "tool" in step else "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _stream(message):
    (block,) = message["content"]
    if block["type"] == "text":
        opening, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        opening, delta = block | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    events = {
        "message_start": {"message": message | {"content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": opening},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items())


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def respond(self, status, content, headers=()):
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **dict(headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


class LocalServer(ThreadingHTTPServer):
    """Serves on loopback from the start of a `with` block to its end."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that hangs up is part of several tests."""


class _Handler(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.path.partition("?")[0].endswith("/messages"):
            self.respond(200, b'{"input_tokens": 100}')
            return
        step = self.server.next_step(body)
        message = message_for(step, body, len(self.server.requests))
        if body.get("stream"):
            self.respond(200, _stream(message).encode(), {"content-type": "text/event-stream"})
        else:
            self.respond(200, json.dumps(message).encode())


class ScriptedModel(LocalServer):
    def __init__(self, script):
        super().__init__(_Handler)
        self.script, self.requests = script, []

    def next_step(self, body):
        lane = ["main", *re.findall(r"\[\[(\w+)\]\]", _user_text(body))][-1] if body.get("tools") else "side"
        text = json.dumps(body, ensure_ascii=False)
        self.requests.append({"lane": lane, "text": text})
        steps = self.script.get(lane)
        if steps and steps[0] == KILL:
            self.kill_agent()
        return _fill(steps.pop(0), text) if steps else {"text": "Done."}
