from axiom_client.protocol.tools import QueryDecisions

# Each plan, and what its one warning says. A plan with None gets no warning.
PLANS = {
    "Export the ledger as CSV": "[in services/ledger/**]” rejected CSV. Why: commas break decimals",
    "Write CSV from services/ledger/src/download.py": "rejected CSV",
    "Parse the CSV that the bank sends us": None,
    "Export the bookings as CSV in services/booking/export.py": None,
    "Have the booking service export CSV": None,
    "Keep undo history on a stack": "[everywhere]” rejected stack",
    "Log the stack trace when undo fails": None,
    "Upgrade the monitoring stack": None,
    "Check the signup form with Joi": "[in apps/shop/**]” rejected Joi",
    "Check the signup form with Joi in apps/shop/src/": "rejected Joi",
    "Check the signup form with Joi in apps/admin/src/": None,
    "Check the signup form with Joi in the admin app": None,
    "Publish order events to RabbitMQ": "rejected RabbitMQ",
    "Add a RabbitMQ queue for reminder emails": None,
    "Fetch the door commands by long polling": "rejected long polling",
    "Polling the door takes too long": None,
    "Send invoices monthly again": "this resembles",
    "Fix the font on invoices": None,
    "Draw a monthly chart of signups": None,
}


def test_a_plan_is_warned_only_if_it_adopts_the_rejected_thing_for_that_use_and_in_that_part(axiom):
    axiom.add("Exports are XLSX", alternatives=("CSV: commas break decimals",), paths=("services/ledger/**",))
    axiom.add("Undo history is a tree", alternatives=("stack: loses branches",))
    axiom.add("Validate with Zod", alternatives=("Joi",), paths=("apps/shop/**",))
    axiom.add("Kafka carries order events", alternatives=("RabbitMQ: no replay",))
    axiom.add("Reminder emails wait in RabbitMQ")
    axiom.add("Door commands are pushed", alternatives=("long polling",))
    old = axiom.add("Invoices go out monthly")
    axiom.add("Charge each order at once", supersedes=(old.id,))

    wrong = {}
    for plan, expected in PLANS.items():
        warnings = [line for line in axiom.tool(QueryDecisions(plan)).text.splitlines() if line.startswith("WARNING")]
        is_right = not warnings
        if expected:
            is_right = len(warnings) == 1 and expected in warnings[0]
        if not is_right:
            wrong[plan] = warnings
    assert wrong == {}
