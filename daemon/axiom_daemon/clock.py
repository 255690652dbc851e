"""Times as stored: UTC, in one spelling, so that they sort as text."""

from datetime import UTC, datetime


def stamp(moment: datetime) -> str:
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return aware.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def today() -> str:
    return now()[:10]
