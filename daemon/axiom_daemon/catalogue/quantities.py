"""The amounts in a title, in units that can be compared: `2160h` and `90 days` are one amount."""

import re

from axiom_daemon.catalogue import words

Amount = tuple[str, float]
"""A kind, such as `time`, and a size in that kind's base unit. A bare number's kind is empty."""

# For each kind of amount, the names of each unit and its size.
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
_NUMBER_WORDS = {
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "eleven": 11,
    "twelve": 12,
    "fourteen": 14,
    "fifteen": 15,
    "sixteen": 16,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
}
_PERIOD_SECONDS = {
    "hourly": 3600,
    "daily": 86_400,
    "nightly": 86_400,
    "weekly": 604_800,
    "monthly": 2_592_000,
    "yearly": 31_536_000,
}
_PERIOD = re.compile(rf"\b(?:{'|'.join(_PERIOD_SECONDS)})\b")
_NUMBER_AND_UNIT = re.compile(
    rf"(?<![\w.,-])(\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?(?![.,]?\d)|(?:{'|'.join(_NUMBER_WORDS)})\b)[ -]?(%|[a-z]*)"
)
_TIME_UNIT = "second|minute|hour|day|week|month|year"
# "Half an hour", "after a full minute".
_HALF_UNIT = re.compile(rf"\bhalf an? ({_TIME_UNIT})\b")
_ONE_UNIT = re.compile(rf"\b(?:(?:for|after|within|to|once) an?|a (?:full|whole)|one|every)[ -]({_TIME_UNIT})\b")
# "Six times an hour" is every ten minutes.
_TIMES_PER_UNIT = re.compile(rf"\b(\d{{1,6}}|{'|'.join(_NUMBER_WORDS)}) (?:times|ticks) (?:an?|per) ({_TIME_UNIT})\b")
# "TIMEOUT_MS = 15_000", whose unit comes first.
_UNIT_IN_NAME = re.compile(r"_(ms|seconds|secs|minutes|hours|days|bytes|kb|mb)\b[a-z =:]{1,16}(\d[\d_]{0,15})\b")


def _units_by_name() -> dict[str, Amount]:
    units = {}
    for kind, sizes in _UNITS.items():
        for names, size in sizes.items():
            for name in names.split():
                units[name] = (kind, size)
    return units


_UNITS_BY_NAME = _units_by_name()
UNIT_WORDS = words.roots_of_words([*_UNITS_BY_NAME, *_NUMBER_WORDS, *_PERIOD_SECONDS])


def amounts(title: str) -> tuple[Amount, ...]:
    """Return the amounts in a title: periods such as `daily`, and numbers with or without a unit."""
    title = _with_plain_amounts(title.lower())
    found: list[Amount] = [("time", _PERIOD_SECONDS[period]) for period in _PERIOD.findall(title)]
    for number, unit in _NUMBER_AND_UNIT.findall(title):
        kind, unit_size = _read_unit(unit)
        found.append((kind, _read_number(number) * unit_size))
    return tuple(found)


def _with_plain_amounts(title: str) -> str:
    """Rewrite each amount that is worded in another way as a number followed by its unit."""
    title = _HALF_UNIT.sub(r"0.5 \1", title)
    title = _ONE_UNIT.sub(r"1 \1", title)
    title = _TIMES_PER_UNIT.sub(_as_period, title)
    return _UNIT_IN_NAME.sub(lambda match: f" {match[2].replace('_', '')} {match[1]}", title)


def _as_period(match: re.Match[str]) -> str:
    times = _read_number(match[1])
    if not times:
        return match.group()
    _, seconds = _read_unit(match[2])
    return f"{seconds / times:f} s"


def _read_unit(name: str) -> Amount:
    if name in _UNITS_BY_NAME:
        return _UNITS_BY_NAME[name]
    singular = name.removesuffix("s")
    return _UNITS_BY_NAME.get(singular, ("", 1))


def _read_number(number: str) -> float:
    if number in _NUMBER_WORDS:
        return _NUMBER_WORDS[number]
    return float(number.replace(",", ""))


def counted_things(text: str) -> frozenset[str]:
    """Return the roots of the words that follow the text's numbers."""
    return words.roots_of_words(unit for _, unit in _NUMBER_AND_UNIT.findall(text.lower()) if unit)


def shared_kinds(ours: tuple[Amount, ...], theirs: tuple[Amount, ...]) -> set[str]:
    """Return the kinds of which both give an amount."""
    return {kind for kind, _ in ours} & {kind for kind, _ in theirs}


def differ(ours: tuple[Amount, ...], theirs: tuple[Amount, ...]) -> bool:
    """Say whether both give an amount of some kind, and agree on no amount of that kind."""
    if not ours or not theirs:
        return False
    agreed_kinds = {kind for kind, _ in set(ours) & set(theirs)}
    return shared_kinds(ours, theirs) != agreed_kinds
