"""The amounts in a title, in units that can be compared: `2160h` and `90 days` are one amount."""

import re

from axiom_daemon.catalogue import words

_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond": 0.001,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "d day": 86_400,
        "week": 604_800,
        "month": 2_592_000,
        "year": 31_536_000,
    },
    "size": {"byte": 1, "kb kib": 1 << 10, "mb mib": 1 << 20, "gb gib": 1 << 30, "tb tib": 1 << 40},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "share": {"% percent": 1},
    "length": {"px pixel": 1},
}
_UNIT_OF = {
    name: (kind, size) for kind, table in _UNITS.items() for names, size in table.items() for name in names.split()
}
_SPELT = {
    word: n for n, word in enumerate("two three four five six seven eight nine ten eleven twelve".split(), start=2)
}
_SPELT |= {"fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "sixty": 60, "ninety": 90}
_PERIODS = {
    "hourly": 3600,
    "daily": 86_400,
    "nightly": 86_400,
    "weekly": 604_800,
    "monthly": 2_592_000,
    "yearly": 31_536_000,
}
_AMOUNT = re.compile(
    rf"(?<![\w.,-])(\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?(?![.,]?\d)|(?:{'|'.join(_SPELT)})\b)[ -]?(%|[a-z]*)"
)
UNIT_WORDS = words.content([*_UNIT_OF, *_SPELT, *_PERIODS])

Amount = tuple[str, float]


def amounts(title: str) -> tuple[Amount, ...]:
    """Each amount's kind, which is empty for a bare number, and its size."""
    found: list[Amount] = [
        ("time", _PERIODS[word]) for word in re.findall(rf"\b(?:{'|'.join(_PERIODS)})\b", title.lower())
    ]
    for number, unit in _AMOUNT.findall(title.lower()):
        kind, size = _UNIT_OF.get(unit) or _UNIT_OF.get(unit.removesuffix("s")) or ("", 1)
        found.append((kind, (_SPELT.get(number) or float(number.replace(",", ""))) * size))
    return tuple(found)


def counted(text: str) -> frozenset[str]:
    """The roots of the words that follow its numbers."""
    return words.content([unit for _, unit in _AMOUNT.findall(text.lower()) if unit])


def differ(ours: tuple[Amount, ...], theirs: tuple[Amount, ...]) -> bool:
    """Whether both give an amount of some kind, and agree on none of that kind."""
    kinds = {kind for kind, _ in ours} & {kind for kind, _ in theirs}
    return bool(kinds - {kind for kind, _ in set(ours) & set(theirs)})
