"""Telling a prompt that sets a task from one that adds to the task, or only answers the agent."""

import re
import unicodedata
from typing import Literal

from axiom_daemon.sessions import prompt_words as words

PromptKind = Literal["task", "follow-up", "reply"]

# A longer prompt says enough to stand alone, unless its opening joins it to the last.
_LONGEST_SHORT_PROMPT_WORDS = 25
# In "make it blue" the pronoun points at earlier work. In "write a parser and test it" it does not.
_WORDS_BEFORE_A_BACK_REFERENCE = 4
# This bounds the time that a pasted log takes.
_MOST_CHARACTERS_READ = 1000
_HOST_PROMPT = re.compile(
    r"""(?x)
    @agent\ (?:continue|try\ again) | system:\ please\ continue | implement\ the\ plan\ as\ specified
  | please\ continue\ the\ conversation\ from | (?:your\ response\ was\ cut\ off|output\ token\ limit\ hit)
  | <(?:turn_aborted|environment_context|subagent_notification|teammate-message)\b
  | /(?:compact|compress|clear|cost|context|status|model|help|resume|usage|config|permissions|mcp|exit|quit)(?:\s|$)
"""
)
_ATTACHMENT = re.compile(r"\[(?:image|pasted text) #\d+[^\]]*\]")
_REPLY_PHRASE = re.compile(rf"\b{words.REPLY_PHRASES}\b")
_RESUMING_PHRASE = re.compile(r"\b(?:go on|carry on|keep going|left off)\b")
_CHOICE = re.compile(r"#?\d[a-d]?|\d-\d")
_STRETCHED_LETTER = re.compile(r"(\w)\1{2,}")
_CLAUSE_BREAK = re.compile(r"[,.;:!?。、](?:\s|$)|[,。、\n]|\s[-–—]+\s")
_NEW_TASK_OPENING = re.compile(
    r"(?:and |so )?(?:now|next|new task|moving on|separately|unrelated|ahora|jetzt|теперь)\b"
)
_FOLLOW_UP_OPENING = re.compile(rf"{words.FOLLOW_UP_OPENINGS}\b")
_AMENDMENT = re.compile(r"\b(?:too|as well|though)\W*$|\b(?:instead|rather than)\b")
# The commonest reply is often typed in haste.
_MISTYPED_CONTINUE = re.compile(r"c[ont]{2,4}[inue]{2,5}")
_UNSPACED_WORDS = words.UNSPACED_ASSENT | words.UNSPACED_RESUMING | words.UNSPACED_NO_TOPIC
_UNSPACED_WORD = re.compile("|".join(sorted(_UNSPACED_WORDS, key=len, reverse=True)))
_WORDS_OF_A_REPLY = words.ASSENT | words.RESUMING | words.NO_TOPIC


def kind_of(prompt: str) -> PromptKind:
    """Say what a prompt does to the session's task. One in a language whose words are not known sets a task."""
    text = _normalised(prompt)
    if _HOST_PROMPT.match(text) or _names_nothing(text):
        return "reply"
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(text)]
    request = next((clause for clause in clauses if not _names_nothing(clause)), text)
    opening = text[: text.index(request)]
    if _opens_new_task(request) or any(map(_opens_new_task, _CLAUSE_BREAK.split(opening))):
        return "task"
    if _answers_the_agent(opening) or _goes_on_from_the_last(text):
        return "follow-up"
    return "task"


def asks_to_resume(prompt: str) -> bool:
    """Say whether a prompt tells the agent to continue, and does not say with what."""
    text = _normalised(prompt)
    if not _names_nothing(text):
        return False
    if _RESUMING_PHRASE.search(text) or any(word in text for word in words.UNSPACED_RESUMING):
        return True
    return not words.RESUMING.isdisjoint(_words_in(text))


def _normalised(prompt: str) -> str:
    text = unicodedata.normalize("NFKC", prompt[:_MOST_CHARACTERS_READ]).lower().replace("’", "'")
    return _ATTACHMENT.sub("", text).strip()


def _words_in(text: str) -> list[str]:
    spaced = "".join(character if _is_part_of_a_word(character) else " " for character in text)
    found = (word.strip("'-") for word in spaced.split())
    return [word for word in found if word]


def _is_part_of_a_word(character: str) -> bool:
    # `\w` would split Hindi at each vowel sign. Such marks are in category Mn or Mc, as is an emoji's selector.
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and character != "\ufe0f"
    return character.isalnum() or is_mark or character in "'-#_"


def _names_nothing(text: str) -> bool:
    rest = _UNSPACED_WORD.sub(" ", _REPLY_PHRASE.sub(" ", text))
    return all(_is_word_of_a_reply(word) for word in _words_in(rest))


def _is_word_of_a_reply(word: str) -> bool:
    if _CHOICE.fullmatch(word) or _MISTYPED_CONTINUE.fullmatch(word):
        return True
    return word in _WORDS_OF_A_REPLY or _STRETCHED_LETTER.sub(r"\1", word) in _WORDS_OF_A_REPLY


def _opens_new_task(clause: str) -> bool:
    """Say whether a clause opens as "ok now fix the login" does, with nothing that points back."""
    found = _words_in(clause)
    while found and found[0] in words.ASSENT:
        found.pop(0)
    if _NEW_TASK_OPENING.match(" ".join(found)):
        return words.BACK_REFERENCES.isdisjoint(found[:_WORDS_BEFORE_A_BACK_REFERENCE])
    return False


def _answers_the_agent(opening: str) -> bool:
    """Say whether the clauses before a request are an answer, such as "do 2,". A greeting is none."""
    return bool(set(_words_in(opening)) - {"hi", "hello", "hey", "please"})


def _goes_on_from_the_last(text: str) -> bool:
    found = _words_in(text)
    if found[0] in words.ASSENT | words.CONNECTIVES or text.startswith(tuple(words.UNSPACED_CONNECTIVES)):
        return True
    if _FOLLOW_UP_OPENING.match(text):
        return True
    if len(found) > _LONGEST_SHORT_PROMPT_WORDS:
        return False
    if _AMENDMENT.search(text):
        return True
    return not words.BACK_REFERENCES.isdisjoint(found[:_WORDS_BEFORE_A_BACK_REFERENCE])
