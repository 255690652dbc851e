"""A loaded model, used as its authors meant: with its own prompts for queries and for documents."""

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from axiom_daemon.worker import scale

# The model reads 256 tokens; tokenising a 100 KB rationale only to drop it would stall the queue.
_MAX_EMBEDDED_CHARACTERS = 4000
# A new decision is first a query, to find its neighbours, and a moment later a document.
_QUERIES_REMEMBERED = 64
# These were trained with prefixes, which their files do not declare.
_E5_NAME = re.compile(r"\be5-(small|base|large)(?!-instruct)", re.IGNORECASE)


class Prompts(NamedTuple):
    """What a model expects in front of each kind of text."""

    query: str
    document: str


class Embedder:
    """Normalised vectors from one model, and its cosines on the scale that Axiom's limits assume."""

    def __init__(self, name: str, encoder: Any) -> None:
        """Warm the model up, and measure its scale. Raises ValueError for a model that is of no use."""
        self._encoder = encoder
        self._prompts = _prompts_of(name, encoder)
        self._recent_queries: dict[str, Any] = {}
        """Their vectors by text, oldest first."""
        self.vector_space = name
        """The name under which documents' vectors are kept. Those made with another prompt do not mix with them."""
        if self._prompts.document != _default_prompt(encoder):
            self.vector_space = f"{name} with the prompt {self._prompts.document!r}"

        self.dimensions = len(self._encode_documents(["warm up"])[0])
        self._landmarks = scale.REFERENCE
        if name != scale.REFERENCE_MODEL:
            self._landmarks = scale.measure(self._encode_queries, self._encode_documents)

    def embed_queries(self, texts: list[str]) -> list[Any]:
        """Return a vector for each text that is searched for."""
        vectors = _embed(texts, self._encode_queries, self._recent_queries)
        self._recent_queries.update(zip(texts, vectors, strict=True))
        while len(self._recent_queries) > _QUERIES_REMEMBERED:
            oldest = next(iter(self._recent_queries))
            del self._recent_queries[oldest]
        return vectors

    def embed_documents(self, texts: list[str]) -> list[Any]:
        """Return a vector for each text that is to be found."""
        is_symmetric = self._prompts.query == self._prompts.document
        return _embed(texts, self._encode_documents, self._recent_queries if is_symmetric else {})

    def rescale(self, cosine: float) -> float:
        """Put the cosine of a query and a document on the default model's scale."""
        return scale.rescale(cosine, self._landmarks)

    def _encode_queries(self, texts: list[str]) -> Any:
        return _encode(self._encoder.encode_query, self._prompts.query, texts)

    def _encode_documents(self, texts: list[str]) -> Any:
        return _encode(self._encoder.encode_document, self._prompts.document, texts)


def _embed(texts: list[str], encode: scale.Encode, known: dict[str, Any]) -> list[Any]:
    """Return each text's vector, encoding only those that are not `known`."""
    vectors = known.copy()
    if new_texts := [text for text in texts if text not in known]:
        vectors.update(zip(new_texts, encode(new_texts), strict=True))
    return [vectors[text] for text in texts]


def _encode(method: Callable[..., Any], prompt: str, texts: list[str]) -> Any:
    import torch

    # Waking more threads costs one short text more than they save.
    all_threads = _all_threads()
    torch.set_num_threads(1 if len(texts) == 1 else all_threads)
    clipped = [text[:_MAX_EMBEDDED_CHARACTERS] for text in texts]
    return method(clipped, prompt=prompt, normalize_embeddings=True, show_progress_bar=False)


@functools.cache
def _all_threads() -> int:
    """Return how many threads torch chose for itself. The first call comes before any change to that."""
    import torch

    return torch.get_num_threads()


def _prompts_of(name: str, encoder: Any) -> Prompts:
    declared = encoder.prompts
    query = declared.get("query") or ""
    document = declared.get("document") or declared.get("passage") or declared.get("corpus") or ""
    if query or document:
        return Prompts(query, document)
    if _E5_NAME.search(name):
        return Prompts("query: ", "passage: ")
    return Prompts(_default_prompt(encoder), _default_prompt(encoder))


def _default_prompt(encoder: Any) -> str:
    """Return what the model puts in front of a text when it is not told the kind. For most that is nothing."""
    return str(encoder.prompts.get(encoder.default_prompt_name) or "")
