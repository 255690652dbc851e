"""A local stand-in for Anthropic's API, as the judge calls it."""

import contextlib
import json
import sqlite3
import threading
from pathlib import Path

from axiom_client.folders import current_folders
from tests.support.scripted_model import LocalServer, QuietHandler, message_for

KEY = "a-key-for-the-judge"


class JudgeApi(LocalServer):
    """Answers each call with the next of its `steps`, or finds nothing.

    A step is a scripted model's, an HTTP status with or without a message, "hang", a reply's bytes, or a function that
    returns a step for the question.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.steps = []
        self.calls = []
        """The key and the body of each."""

    @property
    def questions(self):
        return [_question_in(body) for _, body in self.calls]


def _question_in(body):
    return json.loads(body["messages"][0]["content"])


class _Handler(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.calls.append((self.headers["authorization"].removeprefix("Bearer "), body))
        (list_name,) = body["output_config"]["format"]["schema"]["required"]
        step = self.server.steps.pop(0) if self.server.steps else {"text": json.dumps({list_name: []})}
        if callable(step):
            step = step(_question_in(body))
        if step == "hang":
            threading.Event().wait(60)
        elif isinstance(step, int):
            self._refuse(step, "No.")
        elif isinstance(step, bytes):
            self.respond(200, step)
        elif isinstance(step, tuple):
            self._refuse(*step)
        else:
            self.respond(200, json.dumps(message_for(step, body, 0)).encode())

    def _refuse(self, status, message):
        error = {"type": "error", "error": {"type": "api_error", "message": message}}
        self.respond(status, json.dumps(error).encode(), {"retry-after": "3600"})


def breaches(*claims):
    """A step that claims each (title, path, line, quote). A title that was not shown is given as the id."""

    def step(question):
        ids = {decision["title"]: decision["id"] for decision in question["decisions"]}
        found = [
            {"id": ids.get(title, title), "path": path, "line": line, "quote": quote, "reason": "It charges twice."}
            for title, path, line, quote in claims
        ]
        return {"text": json.dumps({"breaches": found})}

    return step


def in_database(statement):
    with contextlib.closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as database, database:
        return database.execute(statement).fetchall()
