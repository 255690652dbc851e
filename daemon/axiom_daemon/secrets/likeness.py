"""Telling a secret from the placeholder, variable, word or expression that may stand in the same place."""

import re

from axiom_daemon.secrets.values import Value

_SHORTEST_PASSWORD = 4
_SHORTEST_TOKEN = 8

_PLACEHOLDER = re.compile(
    r"""
    \[redacted | \$[({] | \{\{ | \#\{ | \{[\w.:!\[\]]*\} | %[(]\w | ^%\w$ | %s.%s | ^%\w+%$ | \.\.\. | \*\*\* | ••• | xxxx | XXXX
    | ^\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+|\d)(?:$|[:./\[$-]) | ^[<\[{(] | ^[-=+*&@!:?\#]{1,2}[A-Za-z_-]*$ | ^\+.*\+$ | <[\w -]+>
    | ABCDEFGHIJKLMNOP | ^\\[xu][0-9a-f]{2} | ![01][),] | !== | \}\); | ^null[,;] | \)\{ | \{\d,\d\}
    | ["'],|,["'] | ^[a-z][a-z0-9+]*:// | ^arn: | ^ENC[\[(] | \\[sdwSDW][*+{] | \[\^ | \[(?:A-Z|a-z|0-9) | \.[*+]
    | (?i:example|placeholder|change[-_]?(?:me|this|it)|replace[-_]?(?:me|this|with)|dummy)
    | (?i:^(?:your|fake|insert)[-_ ]|[-_](?:your|fake|here)(?:[-_]|$)|your(?:api|key|token|secret|pass))
    """,
    re.VERBOSE,
)
_NEVER_BY_CHANCE = re.compile(
    r"""
    \[redacted | \.\.\. | \*\*\* | xxxx | XXXX | A-Z | a-z | 0-9 | :// | ["'], | ,["'] | \$\{\w+\} | \{\d,\d\}
    | \.[a-z][A-Za-z]{2,}[(.?] | \)\{[a-z]{3} | ![01][),] | ^arn: | \\s\+ | !== | \}\);
    """,
    re.VERBOSE,
)
_DIGIT_BY_LETTER = re.compile(r"\d[A-Za-z]|[A-Za-z]\d")
_STOCK_WORDS = frozenset(
    """
    admin always any auto bar baz bool boolean bytes default disabled empty enabled env false foo foobar guest hidden
    inherit invalid masked missing mysql never nil none null number object omit optional postgres prompt read redacted
    required root stdin str string test testing text todo true undefined unknown unset user username value write wrong
    """.split()
)
_NAMES_A_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|credential|auth")
_WORDS_ONLY = re.compile(r"[A-Za-z_./:-]+\d?")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Z]+")
_PATH = re.compile(r"(?:~|\.{0,2})/[\w./-]*|[A-Za-z]:\\.*|[\w./-]+\.(?:pem|key|crt|p12|pub|json|txt|env|ya?ml)")
_EXPRESSION = re.compile(
    r"""
    [@$&*!]{0,2} [A-Za-z_$][\w$]* (?:(?:[?!]?\.|->|::)[A-Za-z_$\#][\w$]*)* (?:[(\[<{].*|[|?]{2}.*|!)?
    """,
    re.VERBOSE,
)
_CALL_OR_ATTRIBUTE = re.compile(r"[(\[<{]|\w[?!]?\.[A-Za-z_$#]|->|::|[|?]{2}")
_SNAKE_CASE = re.compile(r"_*[a-z][a-z0-9]*(?:_+[a-z][a-z0-9]*)+_*|_+[a-z]\w*")
# Technical terms, whose digits do not make them passwords.
_TERM = re.compile(
    r"""(?ix)
    (?:sha|md|base|utf|aes|rsa|pkcs|pbkdf|oauth|argon|fido|rfc|iso|tls|ipv|uuidv?|u?int|float|bytes|chacha|poly|blake)-?\d+
    | ed25519 | x\.?509 | 1password | auth0 | (?<![a-z\d])(?:[ehpr]s\d{3}|[uifv]\d\d?|s3|ec2|k8s|i18n|2fa|b64)(?![a-z\d])
    | (?<![a-z\d])\d+(?:-\d+)?[-+]?(?:bit|byte|char|character|digit|day|hour|minute|min|word)s?(?![a-z\d])
    """
)
_SYMBOL_INSIDE = re.compile(r"[A-Za-z][!@#$%^&*+]+[A-Za-z]")
_HYPHENATED_WORDS = re.compile(r"[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}")
_SEVERAL_WORDS = re.compile(r"[!#-&*+\-0-9@-Z^_a-z]{2,}(?: [!#-&*+\-0-9@-Z^_a-z]+)+")
_SENTENCE_WORDS = frozenset(
    """
    a an and are as at be by can for from has if in is it must no not of on or should that the this to use was when with
    you your enter invalid required
    """.split()
)
_WORDS_AFTER_AN_OPTION = frozenset(
    """
    again also alone anywhere argument arguments because before cannot could directly does either everywhere explicitly
    flag inline instead interactively only option options parameter prompts should since switch too unless when which
    while will with without would
    """.split()
)
_VERB_AND_OBJECT = re.compile(r"[a-z]{2,20}s (?:a|an|the|it|its|them|your)(?![\w@=/-])")
_PIECE = re.compile(r"[A-Za-z0-9]+")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SAYABLE = re.compile(
    r"(?i)(?:s?[cpt]h?r?|[bcfgps]l|[bdfgw]r|s[hkmnw]|wh|qu|[bdfghj-nrsvwz])?"
    r"(?:[aeiouy]{1,2}(?>qu|[bdnt]?[jz]{1,2}|[b-df-hk-npr-tv-x]{1,4}))*[aeiouy]{0,2}"
)
_SHORT_WORDS = frozenset(
    "as at by db id if in is my no of on or to ui up url xml html http https jwt ssh ssl sql".split()
)


def looks_random(text: str) -> bool:
    """Say whether a text looks generated: much of it is neither words nor plain numbers."""
    pieces = _PIECE.findall(_TERM.sub(" ", text))
    total = sum(len(piece) for piece in pieces)
    odd = sum(_count_odd_characters(piece) for piece in pieces)
    if len(set(text)) < 6:
        return False
    if _has_digit(text):
        return odd >= 7 and odd >= total * 0.3
    return total >= 14 and odd >= 9 and odd >= total * 0.4


def _count_odd_characters(piece: str) -> int:
    """Count the characters of a run of letters and digits that are part of no word."""
    is_abbreviation = len(piece) <= 5 and piece.isalpha() and (piece.islower() or piece.isupper())
    if is_abbreviation or piece.isdigit():
        return 0
    words = [run for run in _RUN.findall(piece) if _is_word(run)]
    return len(piece) - sum(len(word) for word in words)


def _is_word(run: str) -> bool:
    if run.lower() in _SHORT_WORDS:
        return True
    has_vowel = not set("aeiouy").isdisjoint(run.lower())
    return len(run) >= 3 and has_vowel and _SAYABLE.fullmatch(run) is not None


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)


def _is_stand_in(value: Value) -> bool:
    """Say whether a value only stands for a secret, as a placeholder, a variable, a file's path or an expression does."""
    text = value.text
    if len(text) < _SHORTEST_PASSWORD or len(set(text)) < 3 or text.lower().rstrip("?") in _STOCK_WORDS:
        return True
    if _is_scrambled(text):
        return False
    if _PLACEHOLDER.search(text):
        return True
    if not value.is_quoted and _is_call_or_attribute(text):
        return True
    if looks_random(text):
        return False
    if _CONSTANT.fullmatch(text) or _PATH.fullmatch(text):
        return True
    return bool(_WORDS_ONLY.fullmatch(_TERM.sub("", text)) and _NAMES_A_SECRET.search(text))


def _is_scrambled(text: str) -> bool:
    """Say whether a text is like a password manager's, which may hold brackets and signs of any kind by chance."""
    if len(text) < 10 or text in (text.lower(), text.upper()) or _NEVER_BY_CHANCE.search(text):
        return False
    runs = _RUN.findall(_TERM.sub(" ", text))
    letters_in_words = sum(len(run) for run in runs if len(run) > 3 and _is_word(run))
    if len(runs) < 4 or letters_in_words > len(text) * 0.3:
        return False
    signs = set(text) & set("!@#$%^&*+=?<>")
    return len(signs) >= 2 or _DIGIT_BY_LETTER.search(text) is not None


def _is_call_or_attribute(text: str) -> bool:
    if not _EXPRESSION.fullmatch(text) or not _CALL_OR_ATTRIBUTE.search(text):
        return False
    # Some tokens have dots in them, but no name in code is both long and random.
    pieces = [piece for piece in _PIECE.findall(text) if len(piece) >= 12 and not _NAMES_A_SECRET.search(piece)]
    return not any(looks_random(piece) for piece in pieces)


def continues_sentence(text: str, value: Value) -> bool:
    """Say whether a value is only the next word of a sentence about an option, as in "--password needs a value"."""
    if value.is_quoted or not text.endswith(" ", 0, value.start) or text.endswith((": ", "= "), 0, value.start):
        return False
    return value.text.lower() in _WORDS_AFTER_AN_OPTION or _VERB_AND_OBJECT.match(text, value.start) is not None


def could_be_password(value: Value) -> bool:
    """Judge a value in a place where only a password goes, such as after `mysql -p`. Even a plain word is one."""
    if " " in value.text:
        return _is_passphrase(value.text)
    return not _is_stand_in(value) and any(character.isalnum() for character in value.text)


def _is_passphrase(text: str) -> bool:
    words = text.lower().split()
    if not _SEVERAL_WORDS.fullmatch(text) or _PLACEHOLDER.search(text) or not _SENTENCE_WORDS.isdisjoint(words):
        return False
    if _DIGIT_BY_LETTER.search(_TERM.sub("", text)):
        return True
    return len(words) >= 3 and not _NAMES_A_SECRET.search(text)


def looks_like_password(value: Value) -> bool:
    """Judge a value in a place where prose or code may go too, such as after `password is`. A plain word is none."""
    text = value.text
    if len(text) < 6 or " " in text or not text.isascii() or _is_stand_in(value):
        return False
    if looks_random(text) or _is_scrambled(text) or _SYMBOL_INSIDE.search(text):
        return True
    if not value.is_quoted and _SNAKE_CASE.fullmatch(text):
        return False
    without_terms = _TERM.sub("", text)
    return _has_digit(without_terms) and len(re.findall("[A-Za-z]", without_terms)) >= 3


def looks_like_setting_password(value: Value) -> bool:
    """Judge the value of a setting such as `password:`, where a number or a chain of words is a password too."""
    is_long_number = value.text.isdigit() and len(value.text) >= 6
    if is_long_number or _HYPHENATED_WORDS.fullmatch(value.text):
        return could_be_password(value)
    return looks_like_password(value)


def looks_like_token(value: Value) -> bool:
    """Judge a value that its name calls a token or an API key, which a person may have made up."""
    return len(value.text) >= _SHORTEST_TOKEN and looks_like_password(value)


def looks_generated(value: Value) -> bool:
    """Judge a value whose place only hints at a secret, such as after `MAILER_KEY=`."""
    return looks_like_token(value) and looks_random(value.text)


def looks_long_and_generated(value: Value) -> bool:
    """Judge a value in a place that also holds short names and codes, such as a part of an address."""
    return len(value.text) >= 16 and looks_generated(value)


def looks_generated_and_is_no_id(value: Value) -> bool:
    """Judge a value in a place that is as likely to hold a hash or an id, whose letters are all of one case."""
    text = value.text
    return text not in (text.lower(), text.upper()) and looks_long_and_generated(value)
