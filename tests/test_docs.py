import re

from tests.support import reference
from tests.support.sandbox import REPOSITORY


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "run `python -m tests.support.reference`"


def test_links_between_pages_lead_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
