"""Made-up records and prompts, on which a model's scale of cosines is measured. No two samples share a topic."""

from typing import NamedTuple


class Sample(NamedTuple):
    title: str
    body: str
    restated_title: str
    related: str
    """A prompt that the record bears on."""
    unrelated: str
    """A prompt that no record bears on."""

    @property
    def record(self) -> str:
        return f"{self.title}\n{self.body}"

    @property
    def restated(self) -> str:
        return f"{self.restated_title}\n{self.body}"


SAMPLES = (
    Sample(
        "Thumbnails are made in a background job",
        "Resizing during the upload made large photos time out. Queue make_thumbnail and show a placeholder meanwhile.",
        "Generate image previews asynchronously",
        "The gallery hangs when someone adds a big picture. Can you speed that up?",
        "Rename this variable to something clearer and update the places that use it.",
    ),
    Sample(
        "Passwords are hashed with Argon2",
        "The old SHA-1 hashes were cracked in an audit. Call hash_password, which also upgrades a hash at sign-in.",
        "Use Argon2 for every stored password",
        "I'm adding a form to reset your login. How should the new credentials be saved?",
        "What is the difference between a list and a tuple?",
    ),
    Sample(
        "Dates are stored in UTC",
        "Local times became ambiguous when the clocks went back. Convert to the viewer's zone only in the template.",
        "Keep all timestamps in universal time",
        "The report is an hour off for customers in Berlin. Find out why.",
        "Thanks, that looks right. Carry on with the next step.",
    ),
    Sample(
        "Releases are cut from main every Tuesday",
        "Tag the commit, wait for the pipeline and then promote the build. A hotfix is the only exception.",
        "We ship weekly from the main branch",
        "My change was merged yesterday, so when does it reach production?",
        "Explain what this regular expression matches, piece by piece.",
    ),
    Sample(
        "Lists are paged with a cursor",
        "Offsets skipped rows while others were being inserted. Return next_cursor and cap a page at 100 items.",
        "Use keyset pagination for collections",
        "The orders endpoint returns everything at once. Let clients fetch it in pieces.",
        "How long should I boil an egg so that the yolk stays soft?",
    ),
    Sample(
        "Every button has a label for screen readers",
        "A blind customer could not check out. An icon with no text needs aria-label, and must take the focus.",
        "Give all controls an accessible name",
        "Add a little trash can icon that removes the item from the basket.",
        "Summarise what you have done so far in three short points.",
    ),
    Sample(
        "Tests never call the network",
        "The suite failed whenever a vendor was down. Replay the recorded responses in tests/cassettes instead.",
        "No real HTTP requests from the test suite",
        "Write a test for the weather client, which fetches the forecast.",
        "My editor keeps turning tabs into spaces. Where do I switch that off?",
    ),
    Sample(
        "Logs are JSON, one event a line",
        "The collector drops anything that it cannot parse. Use get_logger with named fields, and never print.",
        "Write structured log lines",
        "Put in some debugging output so that we can see why the import fails.",
        "Plan a weekend of walking in the hills for two adults and a dog.",
    ),
    Sample(
        "Interface text goes through the translation catalogue",
        "The app ships in French and Japanese. Wrap each string in t() and do not build sentences from parts.",
        "Localise every string that users see",
        "Change the wording of the welcome banner, in every language.",
        "This loop is hard to follow. Simplify it and keep its behaviour the same.",
    ),
    Sample(
        "Backups are kept for ninety days in another region",
        "A fire at the data centre took the only copy. Snapshots run nightly, and a restore is rehearsed each quarter.",
        "Hold three months of backups off site",
        "Someone wiped a table last month. Can we still get the data back?",
        "Fix the spelling mistakes in the comments of this file.",
    ),
    Sample(
        "The firmware allocates no memory after boot",
        "The heap fragmented after weeks of uptime and the device hung. Size each buffer statically in config.h.",
        "No dynamic allocation once the device has started",
        "I need a growing array for the sensor readings, so just malloc one.",
        "Why is quicksort usually faster than merge sort in practice?",
    ),
    Sample(
        "Refunds over 500 euros need a manager's approval",
        "A stolen support account once paid out thousands. Create a RefundRequest and leave it pending.",
        "A manager signs off each large refund",
        "Let the help desk give a customer their money back with one click.",
        "Undo your last edit and show me the file as it was before.",
    ),
    Sample(
        "Product pages are cached for five minutes",
        "The database could not take the load of a sale. Call purge_product after a change that must show at once.",
        "Serve the catalogue from a short-lived cache",
        "Why does the old price still show after I edit it?",
        "Write a polite message to my landlord about the broken heating.",
    ),
    Sample(
        "Containers run as an unprivileged user",
        "The cluster refuses pods that run as root. End each image with USER app, and listen on a port above 1024.",
        "Never run an image as root",
        "Write a Dockerfile for the new service.",
        "Add type hints and a docstring to the function that I have selected.",
    ),
    Sample(
        "Training runs fix their random seed",
        "Two experiments could not be compared. Call seed_everything first, and save the value with the checkpoint.",
        "Make model training reproducible with a set seed",
        "The classifier's accuracy is different each time that I fit it.",
        "How do I list the largest files in a folder from the terminal?",
    ),
    Sample(
        "Newsletters carry an unsubscribe link",
        "Our domain was marked as spam without one. Extend the bulk_mail layout, which also sets the header.",
        "Put an opt-out in all marketing mail",
        "Make an email template that announces the spring offer to all customers.",
        "Who painted the ceiling of that famous chapel, and how long did it take?",
    ),
)
