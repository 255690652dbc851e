"""Axiom's limits on cosines hold for a model with another scale, in the real worker."""

import contextlib
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import AddDecisions, Search
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.tools import AddDecision
from axiom_daemon.worker import model, scale
from axiom_daemon.worker.embedder import Embedder
from tests.support.sandbox import MODEL, MODEL_CACHE, SQLITE

E5 = "intfloat/e5-small-v2"
TOKENS = "Access tokens expire after 15 minutes"
TITLES = [SQLITE, "Tailwind for styling", TOKENS, "Invoices are never edited once they are sent"]


def found(box, query):
    return [decision.title for decision in box.call(Search(query)).decisions]


def test_e5_finds_what_is_related_and_nothing_else_and_uses_no_vector_made_without_its_prefix(axiom):
    axiom.call(AddDecisions([Draft(title=title) for title in TITLES]))
    axiom.ctl("stop")
    with contextlib.closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as database, database:
        for (key,) in database.execute("SELECT key FROM revisions").fetchall():
            useless = np.zeros(384, dtype="float32").tobytes()
            database.execute("INSERT INTO vectors VALUES (?, ?, ?)", (E5, key.partition(":")[2], useless))
    axiom.configure(model=E5)
    axiom.ctl("check")

    assert found(axiom, "how long does a login last?")[:1] == [TOKENS]
    assert found(axiom, "CSS framework")[:1] == ["Tailwind for styling"]
    for unrelated in ("giraffe migration in the Serengeti", "my tomato leaves turned yellow", "who won the cup final"):
        assert found(axiom, unrelated) == []
    for title in ("Deploy on Fridays only with a second reviewer", "Images are served from a CDN"):
        axiom.tool(AddDecision(title=title, rationale=""))
    assert axiom.json("review")["duplicates"] == []


@pytest.fixture(scope="module")
def encoder():
    return model.load(MODEL, MODEL_CACHE, report=lambda progress: None)


def test_the_default_model_keeps_its_vectors_and_cosines(encoder):
    embedder = Embedder(MODEL, encoder)
    assert embedder.vector_space == MODEL
    assert np.array_equal(embedder.embed_documents(TITLES), encoder.encode(TITLES, normalize_embeddings=True))
    assert np.array_equal(embedder.embed_queries(TITLES), encoder.encode(TITLES, normalize_embeddings=True))
    for cosine in (-0.1, 0.2, 0.315, 0.8, 1.0):
        assert embedder.rescale(cosine) == cosine


def test_the_reference_scale_is_what_the_default_model_gives_the_samples(encoder):
    encode = partial(encoder.encode, normalize_embeddings=True)
    assert scale.measure(encode, encode) == pytest.approx(scale.REFERENCE, abs=0.001)


@pytest.mark.parametrize(
    ("name", "declared", "query", "document"),
    [
        ("acme/search", {"query": "find: ", "document": "text: "}, "find: ", "text: "),
        ("acme/search", {"query": "find: ", "document": "", "passage": "text: "}, "find: ", "text: "),
        ("acme/search", {"query": "find: ", "document": ""}, "find: ", ""),
        ("intfloat/multilingual-e5-base", {}, "query: ", "passage: "),
        ("/models/E5-large-v2", {}, "query: ", "passage: "),
        ("/models/3e5-small", {}, "", ""),
    ],
)
def test_a_model_gets_its_own_prompts(encoder, monkeypatch, name, declared, query, document):
    as_query, as_document = encoder.encode([query + TOKENS, document + TOKENS], normalize_embeddings=True)
    monkeypatch.setattr(encoder, "prompts", declared)
    embedder = Embedder(name, encoder)
    assert np.allclose(embedder.embed_queries([TOKENS]), [as_query], atol=1e-5)
    assert np.allclose(embedder.embed_documents([TOKENS]), [as_document], atol=1e-5)
    assert (embedder.vector_space == name) == (document == "")
