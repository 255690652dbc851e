"""A local server that speaks Anthropic's Messages, OpenAI's Responses and Gemini's protocols, and follows a script.

A script maps lanes to steps. A request is in the lane named by the last `[[lane]]` in the user's text, or in `main`,
so a subagent gets its own. A step is `{"text": …}` or `{"tool": …, "input": …}`. In a step, `<<pattern>>` stands for
the group of the pattern's last match in the request, which lets a step use an id from an earlier result.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KILL = {"kill": True}
"""A step that kills the agent while it waits for the reply."""


def _user_text(body):
    messages = body.get("messages") or body.get("input") or body.get("contents") or []
    contents = [message.get("content") or message["parts"] for message in messages if message.get("role") == "user"]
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
    return _events(events)


def _events(events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items())


def _responses_stream(step, number):
    """A tool whose input is a string is a custom one, as Codex's `apply_patch` is."""
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.get("text")}]}
    if "tool" in step:
        is_custom = isinstance(step["input"], str)
        item = {"type": "custom_tool_call" if is_custom else "function_call", "call_id": f"call_{uuid.uuid4().hex}"}
        item |= {"input": step["input"]} if is_custom else {"arguments": json.dumps(step["input"])}
        item |= {"name": step["tool"]} | ({"namespace": step["namespace"]} if "namespace" in step else {})
    response = {"id": f"resp_{number}", "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}}
    return _events(
        {
            "response.created": {"response": response},
            "response.output_item.done": {"output_index": 0, "item": item | {"id": f"item_{number}"}},
            "response.completed": {"response": response},
        }
    )


def _gemini_reply(step):
    part = {"functionCall": {"name": step["tool"], "args": step["input"]}} if "tool" in step else step
    return json.dumps({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})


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

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)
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
        endpoint = re.split("[/:]", self.path.partition("?")[0])[-1]
        if endpoint not in ("messages", "responses", "generateContent", "streamGenerateContent"):
            self.respond(200, b'{"input_tokens": 100, "totalTokens": 100}')
            return
        step, number = self.server.next_step(body), len(self.server.requests)
        is_stream = body.get("stream") or endpoint.startswith("stream")
        if endpoint == "messages":
            text = (_stream if is_stream else json.dumps)(message_for(step, body, number))
        elif endpoint == "responses":
            text = _responses_stream(step, number)
        else:
            text = f"data: {_gemini_reply(step)}\n\n" if is_stream else _gemini_reply(step)
        self.respond(200, text.encode(), {"content-type": "text/event-stream"} if is_stream else {})


class ScriptedModel(LocalServer):
    def __init__(self, script, port=0):
        super().__init__(_Handler, port)
        self.script, self.requests = script, []

    def next_step(self, body):
        lane = ["main", *re.findall(r"\[\[(\w+)\]\]", _user_text(body))][-1] if body.get("tools") else "side"
        text = json.dumps(body, ensure_ascii=False)
        self.requests.append({"lane": lane, "text": text})
        steps = self.script.get(lane)
        if steps and steps[0] == KILL:
            self.kill_agent()
        return _fill(steps.pop(0), text) if steps else {"text": "Done."}
