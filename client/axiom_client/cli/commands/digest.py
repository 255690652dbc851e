import http.client
import json
import urllib.error
import urllib.request

import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.export import digest as formats
from axiom_client.protocol.audit import Digest, GetDigest
from axiom_client.protocol.daemon import GetSettings

_DAYS = {"day": 1, "week": 7, "month": 30}


def _post(digest: Digest) -> None:
    """No error repeats the address, which is a secret."""
    if not (url := next(str(each.value) for each in call(GetSettings()) if each.key == "slack_webhook")):
        raise AxiomError("No webhook is set. Run `axiomctl config set slack_webhook URL`.")
    try:
        request = urllib.request.Request(
            url, json.dumps(formats.for_slack(digest)).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=20) as response:
            if response.url != url:  # A redirect turns the post into a plain visit.
                raise AxiomError(
                    "The webhook's address redirects elsewhere, so nothing was posted. Check `slack_webhook`."
                )
    except urllib.error.HTTPError as error:
        raise AxiomError(f"Slack refused the digest, with status {error.code}. Check `slack_webhook`.") from error
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise AxiomError(f"Slack could not be reached ({type(getattr(error, 'reason', error)).__name__}).") from error


@click.command("digest")
@click.option(
    "--period",
    type=click.Choice(list(_DAYS), case_sensitive=False),
    default="week",
    show_default=True,
    help="The last 1, 7 or 30 days.",
)
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)
@click.option("--slack", is_flag=True, help="Also post it to the `slack_webhook` of your settings.")
@json_option
def command(period: str, form: str, slack: bool, as_json: bool) -> None:
    """Sum up a day, week or month of decisions, conflicts and blocks."""
    digest = call(GetDigest(_DAYS[period]))
    if as_json or form == "json":
        print_json(digest)
    else:
        say((formats.as_text if form == "text" else formats.as_markdown)(digest))
    if slack:
        _post(digest)
