"""Putting any model's cosines on the scale of the model for which Axiom's limits were chosen.

Models differ widely: two unrelated texts score about 0.05 with MiniLM, and 0.77 with E5.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from axiom_daemon.worker.samples import SAMPLES

Encode = Callable[[list[str]], Any]
"""Gives the texts' normalised vectors, one in each row."""


class Landmarks(NamedTuple):
    """The cosines that a model gives to the samples. The first three are percentiles of each prompt with each record."""

    usual: float
    top_tenth: float
    top_hundredth: float
    restated: float
    """The mean of each record with its restatement."""


REFERENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REFERENCE = Landmarks(usual=0.0434, top_tenth=0.1856, top_hundredth=0.37, restated=0.8409)


def measure(encode_queries: Encode, encode_documents: Encode) -> Landmarks:
    """Find a model's landmarks. Raises ValueError if it gives a restatement no more than it gives other texts."""
    records = encode_documents([sample.record for sample in SAMPLES])
    prompts = encode_queries([sample.related for sample in SAMPLES] + [sample.unrelated for sample in SAMPLES])
    restatements = encode_queries([sample.restated for sample in SAMPLES])
    usual, top_tenth, top_hundredth = np.percentile(prompts @ records.T, [50, 90, 99]).tolist()
    restated = float(np.mean(np.diagonal(restatements @ records.T)))
    landmarks = Landmarks(usual, top_tenth, top_hundredth, restated)
    if not all(lower < higher for lower, higher in pairwise(landmarks)):
        raise ValueError("it does not tell similar texts from different ones")
    return landmarks


def rescale(cosine: float, landmarks: Landmarks) -> float:
    """Return what the reference model gives to texts that are as much alike. No ranking changes."""
    if landmarks == REFERENCE:
        return cosine
    return float(np.interp(cosine, [-1, *landmarks, 1], [-1, *REFERENCE, 1]))
