"""Invented secrets in the forms that people paste, and the search for what is left of them."""

import re
import string
from typing import NamedTuple

from hypothesis import strategies as st

from tests.support.sandbox import DATA

FORMS = (DATA / "secrets/forms.txt").read_text().splitlines()
_PIECE_BYTES = 10
_WORDS = ("Tr0ut", "Gr4vel", "W1llow", "Lantern", "Otter", "Anvil", "Quince", "Marmot", "Plover", "Sorrel")


class Pasted(NamedTuple):
    text: str
    secret: str


def paste(form, token, password):
    secret = token if "<TOKEN>" in form else password
    text = form.replace("<TOKEN>", token).replace("<PASSWORD>", password).replace("<NEWLINE>", "\n")
    return Pasted(text, secret)


def random_token(random):
    alphabet = random.choice([string.ascii_letters + string.digits, string.ascii_letters + string.digits + "-_"])
    ends = random.choices(string.ascii_letters, k=2)
    return ends[0] + "".join(random.choices(alphabet, k=random.randint(22, 60))) + ends[1]


def random_password(random):
    first, second = random.sample(_WORDS, 2)
    return f"{first}{random.choice('-_!#*+^')}{second}{random.choice('-!%')}{random.randint(10, 9999)}"


def invent(form, random):
    return paste(form, random_token(random), random_password(random))


# Hypothesis's own choices favour values such as "aaaaaaaa", which are rightly taken for placeholders.
randoms = st.randoms(use_true_random=True)


def traces_in(content, secrets):
    """The secrets of which `content` holds the start or the end, in any letter case, or as part of a file's name."""
    return _Traces(secrets).find(content)


class _Traces:
    def __init__(self, secrets):
        self._secret_by_piece = {}
        for secret in secrets:
            flat = _flattened(secret.encode())
            self._secret_by_piece |= {flat[:_PIECE_BYTES]: secret, flat[-_PIECE_BYTES:]: secret}

    def find(self, content):
        found = set()
        for word in set(re.findall(rb"[a-z0-9-]{%d,}" % _PIECE_BYTES, _flattened(content))):
            for start in range(len(word)):
                if secret := self._secret_by_piece.get(word[start : start + _PIECE_BYTES]):
                    found.add(secret)
        return sorted(found)


def _flattened(content):
    return content.lower().translate(bytes.maketrans(b"_!#*+^%", b"-------"))


def files_with_traces(folder, secrets, skip=lambda path: False):
    """By path, the secrets that are in the name or the raw bytes of each file under `folder`."""
    traces = _Traces(secrets)
    found = {}
    for path in folder.rglob("*"):
        if not path.is_file() or skip(path):
            continue
        if leaked := traces.find(bytes(path) + path.read_bytes()):
            found[str(path.relative_to(folder))] = leaked
    return found
