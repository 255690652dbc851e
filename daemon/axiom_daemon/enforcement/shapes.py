"""What the spelling of a name shows: that it is a package's, that it is code, or that it may be English."""

import re

from axiom_daemon.catalogue.library import is_code, is_everyday

_SCOPED = re.compile(r"@[a-z][\w.-]*/[a-z][\w.-]*")
_GO_MODULE = re.compile(r"(?:(?:github|gitlab)\.com|bitbucket\.org|golang\.org)/[\w.-]+/[\w./-]+|gopkg\.in/[\w./-]+")
# A plug-in or port carries the name of what it is for.
_PLUG_IN = re.compile(
    r"(?:react|vue|svelte|redux|express|fastify|koa|eslint-plugin|eslint-config|babel-plugin|vite-plugin|rollup-plugin|postcss"
    r"|jest|django|flask|fastapi|pytest|flake8|python|tokio|serde|actix|axum)-(?P<rest>[a-z][a-z0-9-]*)|lodash\.[a-z]+|[a-z][a-z0-9-]*-rs"
)
_BARE_NAME = re.compile(r"[a-z][a-z0-9]+(?:-[a-z0-9]+)*")
# Attributes, utility classes and properties of HTML and CSS, and the names of lint rules.
_MARKUP = re.compile(
    r"(?:data|aria|v|x|ng|hx|on|no|prefer|[mp][trblxy]?|[wh]|z|bg|text|font|line|space|gap|flex|grid|border|margin|padding|min|max"
    r"|overflow|outline|transition|background|box|align|justify|items|rounded|shadow|inline|inset|will|user|pointer)-.*|.*-(?:\d+|case)"
)
_IDENTIFIER = re.compile(r".*[./].*|@.*|[A-Z0-9_-]+|[a-z]+[A-Z].*")
_ENGLISH_ENDING = re.compile(
    r"(?:s|ing|ed|en|ly|ion|ment|ness|ity|al|ive|able|ful|ic|ce|er|or|ary|ory|ure|wide|side|made|grown)$"
)
_PART_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LINKING_WORDS = frozenset("a ad an at by for in non of off on one out per pre re self the to up".split())
_FORMATS = frozenset("base64 csv hex ini json markdown toml xml yaml".split())


def is_only_a_package(name: str) -> bool:
    """Say whether nothing but a package has such a name, as with `@acme/ui`, `github.com/acme/log` or `django-hosts`."""
    if plug_in := _PLUG_IN.fullmatch(name):
        return not re.search(r"(?:ed|specific|style|like|only|side|level|first|compatible)$", plug_in["rest"] or "")
    return bool(_SCOPED.fullmatch(name) or _GO_MODULE.fullmatch(name))


def is_plainly_code(name: str) -> bool:
    """Say whether the name is a file, a member, a decorator, a constant or a variable in camel case."""
    return _IDENTIFIER.fullmatch(name) is not None


def is_bare_name(name: str) -> bool:
    """Say whether the name is spelt as most packages are, in lower case with hyphens, and is no known kind of code."""
    return _BARE_NAME.fullmatch(name) is not None and not _MARKUP.fullmatch(name) and not is_code(name)


def may_be_english(name: str) -> bool:
    """Say whether the name could be an English word or a compound, such as "polling", "ad-hoc" or "hand-rolled"."""
    parts = _PART_BREAK.sub("-", name).lower().split("-")
    if any(part in _LINKING_WORDS for part in parts):
        return True
    return all(is_everyday(part) for part in parts) or _ENGLISH_ENDING.search(parts[-1]) is not None


def is_coined(name: str, *, is_quoted: bool) -> bool:
    """Say whether the name looks made up, as a product's is. In backticks, a capital or `_` makes it an identifier."""
    return not is_quoted and "_" not in name and not may_be_english(name)


def is_format(name: str) -> bool:
    """Say whether the name is that of a file format, and so first of all not that of its parser."""
    return name.lower() in _FORMATS
