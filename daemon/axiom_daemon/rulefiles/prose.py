"""The words and sentences of a rule file's paragraph. Each function takes time in proportion to its text."""

import re

CODE_SPAN = re.compile(r"``(?:[^`]|`(?!`)){1,300}``|`[^`]{1,1000}`")
LINK = re.compile(r"!?\[([^\[\]]*)\](?:\(([^()]*(?:\([^()]*\)[^()]*)?)\)|\[[^\[\]]*\])")

_STRUCK_THROUGH = re.compile(r"~~[^~]+~~|<(?:s|del|strike)>[^<]*</(?:s|del|strike)>")
_TAG = re.compile(r"</?(?:b|i|u|p|strong|em|span|br|kbd|summary|details)\b[^<>]*>")
# Next to a slash, two stars are a glob.
_BOLD = re.compile(r"(?<![/*])\*{2,3}(?![/*])")
_BOLD_FOLDER = re.compile(r"(?<![^\s(])\*\*([\w.][^*]{0,300}/)\*\*(?![^\s,.:;)])")
_ITALIC = re.compile(r"(?<![\w*/])\*(?![\s./])([^*]+)(?<![\s/])\*(?![\w/])")
_UNDERSCORED = re.compile(r"(?<![\w/.])_{1,3}(?!\s)((?:[^_]|(?<=[^\W_])_(?=[^\W_])){1,1000})_{1,3}(?!\w|\.\w|\()")
_ESCAPE = re.compile(r"\\([*_#<>\[\]|!.-])")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\ufe0f": None, "\u200b": None})
_SHORTCODES = {":x:": "❌", ":no_entry_sign:": "❌", ":white_check_mark:": "✅", ":heavy_check_mark:": "✅"}
# What is left of a curly one in a file that Windows saved in its own code page.
_LOST_APOSTROPHE = re.compile(r"(?<=\w)\ufffd(?=(?:t|s|re|ll|ve)\b)")
_ASIDE = re.compile(r"\([^()]{1,400}\)")
_SENTENCE_END = re.compile(r"(?<=[^\s.])(?:\.[\"')]?(?= \S)|[!?][\"')]?(?= [A-Z`]))")
_ABBREVIATIONS = frozenset("e.g i.e eg ie vs cf approx incl esp resp ex min max".split())
_LONGEST_ABBREVIATION = 8


def mask_code(text: str) -> str:
    """Replace what is between backticks with as many x's, so that a pattern sees only prose, at the same offsets."""
    if "`" not in text:
        return text
    return CODE_SPAN.sub(_masked, text)


def mask_asides(text: str) -> str:
    """Mask code, and what is between brackets too."""
    return _ASIDE.sub(_masked, mask_code(text))


def _masked(match: re.Match[str]) -> str:
    span = match[0]
    return span[0] + "x" * (len(span) - 2) + span[-1]


def plain(text: str) -> str:
    """Remove emphasis and what is struck through, and replace each link with its words. Code stays as it is."""
    text = _keep_words(_STRUCK_THROUGH, text)
    text = _keep_words(LINK, text)
    for pattern in (_TAG, _BOLD_FOLDER, _BOLD, _ITALIC, _UNDERSCORED, _ESCAPE):
        text = _keep_words(pattern, text)
    for shortcode, mark in _SHORTCODES.items():
        text = text.replace(shortcode, mark)
    text = _LOST_APOSTROPHE.sub("'", text).replace(" \ufffd ", " - ")
    return " ".join(text.translate(_TYPOGRAPHY).split())


def _keep_words(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match outside code with its first group, or with nothing."""
    if not pattern.search(text):
        return text
    pieces = []
    position = 0
    for match in pattern.finditer(mask_code(text)):
        pieces.append(text[position : match.start()])
        if pattern.groups:
            pieces.append(text[match.start(1) : match.end(1)])
        position = match.end()
    return "".join(pieces) + text[position:]


def split_outside_code(separator: re.Pattern[str], text: str) -> list[str]:
    """Split a text wherever the separator matches outside code and brackets."""
    pieces = []
    position = 0
    for match in separator.finditer(mask_asides(text)):
        pieces.append(text[position : match.start()])
        position = match.end()
    return [*pieces, text[position:]]


def sentences_of(text: str) -> list[str]:
    """Split plain text into sentences, none of them empty."""
    found = []
    start = 0
    for end in _SENTENCE_END.finditer(mask_asides(text)):
        if not _is_abbreviation(text, end.start()):
            found.append(text[start : end.end()].strip())
            start = end.end()
    found.append(text[start:].strip())
    return [sentence for sentence in found if sentence]


def last_sentence_of(text: str) -> str:
    return (sentences_of(text) or [""])[-1]


def _is_abbreviation(text: str, stop: int) -> bool:
    before = text[max(stop - _LONGEST_ABBREVIATION, 0) : stop]
    word = before.rpartition(" ")[2].lstrip("(").lower()
    if word == "etc":
        return not text[stop + 2 : stop + 3].isupper()
    return word in _ABBREVIATIONS or (word.isdecimal() and stop == len(word))
