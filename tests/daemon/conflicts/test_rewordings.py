"""Conflicts whose two sides are worded differently, each beside decisions that only look like them."""

import pytest

from axiom_daemon.catalogue.quantities import amounts
from tests.support.logs import replay


def decision(title, rationale="", *, rejects=None, forbids=None, path=None):
    lists = {"alternatives": rejects, "constraints": forbids, "paths": path}
    return {"title": title, "rationale": rationale, **{name: [value] for name, value in lists.items() if value}}


def kinds_flagged(*decisions):
    """The kinds of the flags that the last decision raises."""
    log = [decision(given) if isinstance(given, str) else given for given in decisions]
    _, flags = list(replay(log))[-1]
    return [flag.kind for flag in flags]


@pytest.mark.parametrize(
    ("worded", "plain"),
    [
        ("Wait half an hour", "30 min"),
        ("Links lapse after a week", "7 days"),
        ("Poll four times an hour", "15 minutes"),
        ("LOCK_WAIT_MS = 45_000", "45 s"),
        ("Poll 0 times a day", "0"),
        ("Allow 600 a minute", "600"),
    ],
)
def test_an_amount_is_read_however_it_is_worded(worded, plain):
    assert amounts(worded) == amounts(plain)


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("Baskets are held for 20 minutes", "Release unpaid baskets after half an hour", ["value"]),
        ("Geocoder calls time out at 4 s", "Allow the geocoder 12 seconds to respond", ["value"]),
        ("Drafts autosave after 60 s", decision("Write a draft to disk within 5 s", "People lost work."), ["value"]),
        ("Drafts autosave after 60 s", decision("Write a draft to disk within 5 s", "The disk is fast."), []),
        ("Baskets are held for 20 minutes", "Poll the basket every 5 seconds", []),
        ("Guest baskets expire after 2 days", "Member baskets are kept for 30 days", []),
        ("Sync a profile in 2 seconds", decision("Archive a profile at 7 years", "Storage was too dear."), []),
        (decision("Supplier timeout 6 s", "Lists."), decision("Supplier timeout 90 s", "Tickets were lost."), []),
    ],
)
def test_a_setting_is_known_in_other_words_without_paths(older, newer, expected):
    assert kinds_flagged(older, newer) == expected


def test_a_change_is_matched_to_the_only_such_setting_in_its_folder():
    older = decision("The watchdog fires after 8 seconds", path="board/**")
    newer = decision("WDT period of 30 s", "Flash erases caused resets.", path="board/**")
    assert kinds_flagged(older, newer) == ["value"]
    assert kinds_flagged(older, decision("Debounce the lid for 2 s", path="board/**"), newer) == []
    assert kinds_flagged(older, {**newer, "rationale": "It suits the radio."}) == []


@pytest.mark.parametrize(
    ("constraint", "title", "expected"),
    [
        ("Never cache exchange rates", "Cache exchange rates in the quote handler", ["breach"]),
        ("No wildcard imports", "Wildcard imports in the prelude", ["breach"]),
        ("Prescriptions are not sent by fax", "Fax prescriptions to rural pharmacies", ["breach"]),
        ("No wildcard imports", "Lint for wildcard imports", []),
        ("Never print card numbers", "Mask card numbers on receipts", []),
        ("Never cache exchange rates", "Exchange rates are not rounded", []),
        ("Never cache exchange rates", "Cache exchange rates in tests", []),
        ("Never cache exchange rates", "Cache product pages", []),
        ("Cache exchange rates", "Cache exchange rates in the quote handler", []),
    ],
)
def test_a_title_that_does_what_a_constraint_forbids_is_flagged(constraint, title, expected):
    assert kinds_flagged(decision("House rules", forbids=constraint), title) == expected


def test_a_constraint_is_not_broken_outside_its_paths():
    older = decision("House rules", forbids="No wildcard imports", path="core/**")
    assert kinds_flagged(older, decision("Wildcard imports in the prelude", path="shell/**")) == []


@pytest.mark.parametrize(
    ("older", "breaking", "harmless"),
    [
        ("The votes table is append-only", "Moderators can edit a vote", "Members can edit their profile"),
        ("Votes are immutable", "Overwrite a vote on recount", "Clerks can correct a vote with a reversing entry"),
        (
            "Encrypt surnames with a random nonce",
            "Search surnames with a trigram index",
            "Search titles with a trigram index",
        ),
        ("No third-party scripts or fonts", "Load Inter from Google Fonts", "Self-host Inter from Google Fonts"),
        ("Progress goes to stderr", "Print a summary on stdout", "Print matches on stdout"),
        ("The API is additive-only", "Rename the sku field", "Rename the sku field, with an alias"),
        ("Devices run AOSP", "Wake the app with FCM", "Wake the app with FCM, with a polling fallback"),
        ("Support Python 3.9 and later", "Read settings with tomllib", "Read settings with tomllib or its backport"),
        ("No heap after boot", "Grow the queue with realloc", "Size the queue with realloc at boot"),
        ("Commands never prompt", "Ask before deleting a branch", "Ask for a photo of the receipt"),
    ],
)
def test_a_well_known_rule_is_flagged_only_when_it_is_broken(older, breaking, harmless):
    assert kinds_flagged(older, breaking) == ["hazard"]
    assert kinds_flagged(older, harmless) == []


def test_a_rejected_option_is_known_by_one_word_in_a_title_on_the_same_subject():
    older = decision("Invoices get sequential numbers", rejects="Random opaque identifiers", path="billing/**")
    assert kinds_flagged(older, decision("Give each invoice a random suffix", path="billing/**")) == ["revival"]
    assert kinds_flagged(older, decision("Add random jitter to retries", path="billing/**")) == []


def test_a_rival_takes_over_a_job_that_both_rationales_speak_of():
    older = decision("NgRx holds shared screen state", "Filters are read by a dozen views.")
    assert kinds_flagged(older, decision("Filters and tabs live in NGXS", "One file for each.")) == ["same-role"]
    assert kinds_flagged(older, decision("The tour overlay lives in NGXS", "One file for each.")) == []
    assert kinds_flagged(older, decision("NGXS for the tour overlay", "It has a dozen steps.")) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (
            decision("No heap", "The gateway never restarts.", forbids="No malloc"),
            "The uplink service grows with realloc",
        ),
        (
            decision("Store bookings, rooms and guests in SQLite", "The admin is one person."),
            "The search service runs 4 replicas",
        ),
    ],
)
def test_a_passing_mention_of_a_service_does_not_confine_a_decision_to_it(older, newer):
    assert kinds_flagged(older, newer) == ["hazard"]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Three replicas with an elected leader", "Run reminders with APScheduler"),
        ("Matches use deterministic lockstep", "Smoke effects use an unseeded RNG"),
        ("Thumbnails are cached for 2 hours", "Thumbnail rendering gives up after 30 seconds"),
        (decision("The page lists the last 20 runs", path="jobs/**"), decision("Keep 7 archives", path="jobs/**")),
        (decision("The parser never reads", path="core/**"), decision("Cache each read for a request", path="core/**")),
    ],
)
def test_decisions_that_only_look_like_a_conflict_are_not_flagged(older, newer):
    assert kinds_flagged(older, newer) == []
