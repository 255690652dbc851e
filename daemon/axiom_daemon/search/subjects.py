"""What records are ranked for: a search, a prompt or some code, as text for the model and words to match."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from axiom_daemon.catalogue.words import stem
from axiom_daemon.checks.added_code import AddedCode
from axiom_daemon.store import keywords

MAX_PROMPT_CHARACTERS = 1500
_MAX_GIST_CHARACTERS = 400
_MAX_READ_CHARACTERS = 20_000
_MOST_WORDS = 64
_MOST_WORDS_CONSIDERED = 300
_MOST_WORDS_FOR_THE_MODEL = 40
_MOST_PATHS_IN_A_QUERY = 5
_WORD = re.compile(r"[^\W_]+")
_PART_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\x00-\x7f]+")
_CHATTER = frozenset(
    """
    about after again all also am any been before being but can change code could did don each every file fix function
    get go had has have here if into just let like look make me more my need new no not now ok okay one only out please
    run see should so some still than thanks their them then there they thing this through time try up used uses using
    via want was way were when where will work would yes you your add
    """.split()
)
_LANGUAGE_WORDS = frozenset(
    """
    async await bool break case catch class const continue def default elif else end err export extends false final fn
    fun func import int nil none null override package private pub public return self src static str string true val
    var void
    """.split()
)


class Subject(NamedTuple):
    text: str = ""
    """What the model is given."""
    words: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """The files in question, from the top of the checkout."""
    request: str = ""
    """The prompt behind some code, which the model weighs less than the code."""
    is_search: bool = False
    """Whether someone chose the words in order to find something."""


def of_search(query: str) -> Subject:
    """Return the subject of a query, in which a word with a slash in it is taken for a path too."""
    named = (word.strip("`'\".,;:()") for word in query.split() if "/" in word and "://" not in word)
    paths = tuple(dict.fromkeys(named))[:_MOST_PATHS_IN_A_QUERY]
    return Subject(query, tuple(keywords.words(query)), paths, is_search=True)


def of_prompt(prompt: str) -> Subject:
    text = prompt[:MAX_PROMPT_CHARACTERS]
    return Subject(text, tuple(_telling_words(text)[:_MOST_WORDS]))


def of_code(files: Sequence[AddedCode], request: str = "") -> Subject:
    """Return the subject of some files' paths and lines, written in answer to a request."""
    share = _MAX_READ_CHARACTERS // max(len(files), 1)
    whole = "\n".join(f"{file.path}\n{file.text[:share]}" for file in files)
    request_words = _telling_words(request)[: _MOST_WORDS // 4]
    words = list(dict.fromkeys([*request_words, *_telling_words(whole, _LANGUAGE_WORDS)]))[:_MOST_WORDS]
    return Subject(_gist(whole), tuple(words), tuple(file.path for file in files), request)


def _telling_words(text: str, also_skipped: frozenset[str] = frozenset()) -> list[str]:
    """Return one form of each word that says what a text is about, the most frequent first. A name gives its parts too."""
    counts: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(keywords.segment(text))).items():
        parts = _PART_OF_A_NAME.findall(word) if word.isascii() else []
        for part in dict.fromkeys(map(str.lower, [*parts, word])):
            counts[part] += count
    skipped = keywords.COMMON_WORDS | _CHATTER | also_skipped
    by_root: dict[str, str] = {}
    for word, _ in counts.most_common(_MOST_WORDS_CONSIDERED):
        if len(word) > 1 and word not in skipped:
            by_root.setdefault(stem(word), word)
    return list(by_root.values())


def _gist(code: str) -> str:
    """Return the commonest words of some code, in their order. They rank as well as the code, at a quarter of the tokens."""
    parts = map(str.lower, _PART_OF_A_NAME.findall(code))
    skipped = keywords.COMMON_WORDS | _LANGUAGE_WORDS
    counts = Counter(part for part in parts if len(part) > 2 and part not in skipped)
    commonest = {word for word, _ in counts.most_common(_MOST_WORDS_FOR_THE_MODEL)}
    return " ".join(word for word in counts if word in commonest)[:_MAX_GIST_CHARACTERS]
