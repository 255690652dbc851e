"""Invented decisions in any number: real technology names over a large monorepo, at an ordinary length."""

import random

from axiom_daemon.catalogue.model import built_in

AREAS = ["billing", "search", "checkout", "reports", "alerts", "accounts", "catalogue", "shipping", "media", "support"]
THINGS = [
    "invoices",
    "sessions",
    "exports",
    "webhooks",
    "thumbnails",
    "audit rows",
    "emails",
    "imports",
    "quotes",
    "refunds",
]
REASONS = [
    "The team already runs it elsewhere and knows how it fails.",
    "A trial on last month's traffic halved the slowest responses.",
    "It needs no extra service, which keeps the on-call load small.",
    "Customers asked for it, and the old way lost data twice.",
    "The licence and the price both fit, and support answered within a day.",
    "We can replace it later without touching the callers.",
]


def decisions(count, start=0):
    roles = [role for role in built_in().roles.values() if len(role.choices) > 1]
    for number in range(start, start + count):
        pick = random.Random(number)
        service, thing = f"{pick.choice(AREAS)}-{number // 10}", pick.choice(THINGS)
        row = {"rationale": " ".join(pick.sample(REASONS, 2)), "paths": [f"services/{service}/**"]}
        if number % 2:
            role = pick.choice(roles)
            # A project has one choice for a project-wide role, so that conflicts stay about as rare as in real logs.
            chosen, rejected = pick.sample(list(role.choices), 2) if role.reach == "scope" else list(role.choices)[:2]
            row |= {
                "title": f"{chosen} as the {role.role} for {thing} in {service}",
                "alternatives": [f"{rejected}: harder to run"],
            }
        else:
            row["title"] = f"Keep {thing} in {service} for {pick.randrange(2, 400)} days (rule {number})"
        yield row | {"enforcement": "required" if number % 20 == 1 else "advisory"}
