"""Secrets that only their place gives away: in headers, assignments, commands, addresses and sentences.

These are redacted and never denied, since test fixtures and local settings take the same forms. Every repeat in a
lead-in has a limit or stops at the next lead-in, which keeps the search linear.
"""

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from axiom_daemon.secrets import likeness, names
from axiom_daemon.secrets.values import Value, end_of_value, read_value

Judge = Callable[[re.Match[str], Value], bool]


class _Form(NamedTuple):
    cues: tuple[str, ...]
    """Lower-case words, one of which the text must hold. Most texts hold none, and are spared the search."""
    lead_in: str
    """A pattern for what comes just before the value."""
    is_secret: Judge
    shape: str = ""
    """A pattern for the value, where it does not simply run to the end of a word."""


def _by_value(judge: Callable[[Value], bool]) -> Judge:
    return lambda lead_in, value: judge(value)


def _is_assigned_secret(lead_in: re.Match[str], value: Value) -> bool:
    name = lead_in["name"]
    separator = lead_in["separator"]
    before = lead_in.string[max(lead_in.start() - 1, 0) : lead_in.start()]
    is_variable = name.isupper() and (separator == "=" or (separator == ": " and "_" in name))
    is_parameter = separator == "=" and (before in ("?", "&", ";") or name.startswith("-"))
    if is_parameter and name.lower() == "key":
        return len(value.text) >= 16 and likeness.looks_generated(value)
    return names.is_secret_value(name, value, is_literal=is_variable or is_parameter)


def _is_named_secret(lead_in: re.Match[str], value: Value) -> bool:
    return names.is_secret_value(lead_in["name"], value, is_literal=False)


def _is_quoted_argument_secret(lead_in: re.Match[str], value: Value) -> bool:
    return value.is_quoted and names.is_secret_in_prose(lead_in["name"], value)


def _is_secret_in_prose(lead_in: re.Match[str], value: Value) -> bool:
    return names.is_secret_in_prose(lead_in["name"], value)


def _is_quoted_password(value: Value) -> bool:
    return value.is_quoted and likeness.could_be_password(value)


def _is_password_and_no_port(value: Value) -> bool:
    return likeness.could_be_password(value) and not re.fullmatch(r"[\d.:]*:\d+(?:/\w+)?", value.text)


def _is_long_and_generated(value: Value) -> bool:
    return len(value.text) >= 16 and likeness.looks_generated(value)


def _option(programs: str, option: str, judge: Callable[[Value], bool] = _is_password_and_no_port) -> _Form:
    """Return the form of the first such option in a command that runs one of the programs."""
    cues = tuple(programs.split())
    return _Form(cues, rf"\b(?:{'|'.join(cues)}){_REST_OF_COMMAND}(?<=\s){option}", _by_value(judge))


_NAME_CUES = ("pass", "pw", "secret", "token", "key", "cred", "auth", "_pat")
_NAME = rf"(?<![A-Za-z0-9_-])(?P<name>[A-Za-z0-9_-]{{0,60}}?(?i:(?:{names.LAST_WORDS})(?:{names.SUFFIXES})?))"
_QUOTE = r"""\\{0,3}["'`]"""
_SPACE = r"[ \t]{1,40}"
_ANY_SPACE = r"[ \t]{0,40}"
_TYPE = r":[ ]?&?(?:str|[sS]tring|bytes|Final|SecretStr)[ ]?"
_SEPARATOR = rf"(?:{_QUOTE})?\]?(?:\*\*)?{_ANY_SPACE}(?:(?:{_TYPE}|[:?])?=(?![=~])>?|:(?!:))(?:\*\*(?= ))?{_ANY_SPACE}"
_REST_OF_COMMAND = r"(?:[^\n|;]|(?<=\\)\n){0,400}?"
_USER = rf"[ =]?(?:{_QUOTE})?"
_URL_PIECE = r"[\w%+=~-]*+"
_SCHEMES = "bearer|basic|token|digest|negotiate|ntlm|api-?key|key|bot|oauth|ssws|splunk|jwt"
_LINKING_WORDS = r"(?:is now|is set to|is still|is|was|to|will be|should be|of)"

_PASSWORD = _by_value(likeness.could_be_password)
_TOKEN = _by_value(likeness.looks_like_token)
_GENERATED = _by_value(_is_long_and_generated)

_FORMS = (
    # Assignments, settings, query strings, connection strings and most headers.
    _Form(_NAME_CUES, rf"{_NAME}(?P<separator>{_SEPARATOR})", _is_assigned_secret),
    _Form(
        ("pwd={", "password={"), r"(?i);[ ]?(?:pwd|password)=\{", _by_value(likeness.looks_like_password), r"[^}\n]*"
    ),
    _Form(("value",), rf"{_NAME}(?:{_QUOTE})?,?\s{{1,40}}(?:{_QUOTE})?(?i:value){_SEPARATOR}", _is_named_secret),
    _Form(("</",), rf"<{_NAME}>", _is_named_secret),
    _Form(_NAME_CUES, rf"{_NAME}(?:\(|{_QUOTE},[ ]?)", _is_quoted_argument_secret),
    # Headers.
    _Form(
        ("authorization",), rf"(?i)authorization(?:{_SEPARATOR}|{_QUOTE},[ ]?)(?:{_QUOTE})?(?:(?:{_SCHEMES}) )?", _TOKEN
    ),
    _Form(("bearer ",), r"(?i)\bbearer ", _by_value(likeness.looks_generated)),
    _Form(("eyj",), r"(?<![\w-])(?=eyJ[\w-]{8,400}\.[\w-]{8})", lambda lead_in, value: True, r"[\w.=-]*+"),
    # Commands.
    _Form(_NAME_CUES, rf"(?<!\S)(?=-){_NAME}{_SPACE}(?!-)", _is_named_secret),
    _option("curl", rf"(?:-[A-Za-z]{{0,4}}[uU]|--(?:proxy-)?user){_USER}[^\s:]{{0,100}}:"),
    _Form(("curl",), rf"\bcurl{_REST_OF_COMMAND} (?:-u|--user){_USER}(?=[\w-]{{16,200}}:)", _GENERATED, _URL_PIECE),
    _option("http xh", rf"(?:-a|--auth){_USER}[\w.@-]{{1,100}}:", likeness.looks_like_password),
    _option("mysql mariadb 7z unrar", r"-p(?=\S)"),
    _Form(("sshpass",), r"\bsshpass(?: -v)? -p[ ]?", _PASSWORD),
    _option("redis-cli valkey-cli keydb-cli", "-a "),
    _Form(
        ("login",),
        rf"\b(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf) login{_REST_OF_COMMAND} -p[ =]?",
        _PASSWORD,
    ),
    _option("mongo cqlsh", "-p ", likeness.looks_like_password),
    _option("sqlcmd mosquitto_ zip", "-P ", likeness.looks_like_password),
    _option("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", "-w "),
    _option("smbclient rpcclient", rf"-U{_USER}[^\s%]{{1,100}}%"),
    _option("openssl", r"-pass(?:in|out|word)? pass:"),
    _option("htpasswd", r"-[A-Za-z]{0,3}b[A-Za-z]{0,3} \S{1,200} \S{1,100} ", likeness.looks_like_password),
    _Form(
        ("-stdin", "--with-token"), r"\becho (?:-n )?(?=\S{1,400} ?\|[^\n|]{0,200}(?:-stdin|--with-token))", _PASSWORD
    ),
    _Form(("identified ",), r"(?i)\bidentified (?:with \w{1,40} )?by ", _by_value(likeness.looks_like_password)),
    _Form(("password '",), r"\b(?:PASSWORD|(?i:with (?:encrypted |login )?password)) ", _by_value(_is_quoted_password)),
    # Addresses. One that was taken for a path has lost a slash.
    _Form(("@",), r"://?[\w.%-]{0,100}:(?=[^\s/@]{1,200}@\w)", _by_value(likeness.looks_generated), r"[^\s/@]*+"),
    _Form(("@",), r"://?(?=[\w-]{16,200}(?::[\w-]{0,20})?@\w)", _GENERATED, _URL_PIECE),
    _Form(("@tcp(",), r":(?=[^\s:]{1,100}@tcp\()", _PASSWORD, r"\S{1,100}(?=@tcp\()"),
    _Form(("jdbc:oracle", "sqlplus"), r"(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,40}/", _PASSWORD, r"""[^\s@"'`]*+"""),
    _Form(
        ("sig", "code=", "jwt=", "session"),
        r"(?i)[?&;](?:[\w-]{0,10}signature|sig|code|jwt|j?session_?id)=",
        _GENERATED,
    ),
    _Form(("api.telegram.org",), r"api\.telegram\.org/bot\d{1,16}:", _GENERATED, _URL_PIECE),
    # Sentences.
    _Form(_NAME_CUES, rf"{_NAME}{_SPACE}(?:{_LINKING_WORDS}:?{_SPACE})?", _is_secret_in_prose),
    _Form(
        _NAME_CUES,
        rf"{_NAME} (?:for|of|on|to|in)(?: \S{{1,40}}){{1,5}}?(?: {_LINKING_WORDS}:?|:) ",
        _is_secret_in_prose,
    ),
    _Form(
        ("api key", "access key", "secret key", "license key"),
        rf"(?i)\b(?:api|access|secret|license) key(?: {_LINKING_WORDS})?(?:{_SEPARATOR}| )",
        _by_value(likeness.looks_generated),
    ),
)


class _List(NamedTuple):
    """A form with several values, each of which may be a secret."""

    cue: str
    whole: str
    """A pattern whose first group holds the values."""
    item: str
    """A pattern whose first group is one value."""
    is_secret: Callable[[Value], bool]


_LISTS = (
    _List(
        "cookie",
        rf"(?i)cookie(?:{_SEPARATOR}| )(?:{_QUOTE})?((?:[\w.-]{{1,80}}=[^\s;\"'`\\]*+(?:;[ ]?)?)++)",
        r"(?i)(?<![\w.-])(?!domain=|path=|expires=)[\w.-]++=([^\s;]+)",
        likeness.looks_like_token,
    ),
    _List(
        "hook",
        r"(?i)(?:https?://?hooks?\.[\w.-]{1,100}|https?://?[\w.:/-]{1,100}?/(?:web)?hook(?:s|b2)?)(/[\w@/-]++)",
        r"/([\w-]+)",
        _is_long_and_generated,
    ),
)

# Compiling every pattern would slow each start, and most are never needed.
_compiled = functools.cache(re.compile)


def find_in_forms(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret, in no order. They may overlap."""
    lower_text = text.lower()
    cues = {cue for cue in _CUES if cue in lower_text}
    if not cues:
        return
    for form in _FORMS:
        if not cues.isdisjoint(form.cues):
            yield from _find_values(form, text)
    for listing in _LISTS:
        if listing.cue in cues:
            yield from _find_items(listing, text)


def _all_cues() -> frozenset[str]:
    cues = {listing.cue for listing in _LISTS}
    for form in _FORMS:
        cues.update(form.cues)
    return frozenset(cues)


_CUES = _all_cues()


def _find_values(form: _Form, text: str) -> Iterator[tuple[int, int]]:
    shape = _compiled(form.shape) if form.shape else None
    end = 0
    for lead_in in _compiled(form.lead_in).finditer(text):
        if lead_in.end() < end:
            continue
        value = read_value(text, lead_in.end(), shape)
        if form.is_secret(lead_in, value):
            end = end_of_value(text, lead_in.end(), shape)
            yield value.start, end


def _find_items(listing: _List, text: str) -> Iterator[tuple[int, int]]:
    for whole in _compiled(listing.whole).finditer(text):
        for item in _compiled(listing.item).finditer(text, *whole.span(1)):
            if listing.is_secret(read_value(item[1], 0)):
                yield item.span(1)
