"""GitHub's REST API: one page at a time, and only ever from the configured host."""

import contextlib
import re
import subprocess
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

import httpx2

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.nested import text_at
from axiom_client.protocol.capture import TOKEN_VARIABLES
from axiom_client.text import one_line

_SECONDS = 30


class Page(NamedTuple):
    """One page of a list."""

    items: list[dict[str, Any]] | None
    """None if the page has not changed."""
    next: str
    """The next page's URL, or empty for the last page."""
    etag: str
    not_before: float
    """Set when this was the last request that the rate limit allows."""


class RateLimited(Exception):
    """GitHub will answer no more requests for a while."""

    def __init__(self, until: float | None) -> None:
        self.until = until
        """None when GitHub does not say."""


class Unavailable(AxiomError):
    """A request failed, and may work if tried again."""


class PastLastPage(AxiomError):
    """GitHub gives only so much of a long list."""


def _site_of(api_url: str) -> str:
    hostname = urlsplit(api_url).hostname or ""
    return hostname.removeprefix("api.")


def token_for(api_url: str, variables: Mapping[str, str]) -> str:
    """Find a token where `gh` would, or return nothing. Raises AxiomError if the token is malformed.

    Without a token, a public repository can still be read, 60 requests an hour.
    """
    site = _site_of(api_url)
    token = _token_from_variables(site, variables) or _token_from_gh(site)
    if not re.fullmatch(r"[!-~]*", token):
        raise AxiomError("The GitHub token has a space or an odd character in it. Set it again.")
    return token


def _token_from_variables(site: str, variables: Mapping[str, str]) -> str:
    general_names = TOKEN_VARIABLES[:2]
    enterprise_names = TOKEN_VARIABLES[2:]
    names = general_names if site == "github.com" else enterprise_names + general_names
    for name in names:
        if token := variables.get(name):
            return token.strip()
    return ""


def _token_from_gh(site: str) -> str:
    command = ["gh", "auth", "token", "--hostname", site]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return result.stdout.strip()


def _rate_limit_end(response: httpx2.Response) -> float:
    """Return when requests are allowed again, or zero unless the headers say that none is left."""
    reset = response.headers.get("x-ratelimit-reset", "")
    is_used_up = response.headers.get("x-ratelimit-remaining") == "0"
    return float(reset) if is_used_up and reset.isdigit() else 0


def _rate_limit_in(response: httpx2.Response) -> RateLimited | None:
    if response.status_code not in (403, 429):
        return None
    limit_end = _rate_limit_end(response)
    retry_after = response.headers.get("retry-after", "")
    if retry_after.isdigit():
        return RateLimited(max(time.time() + int(retry_after), limit_end))
    if limit_end:
        return RateLimited(limit_end)
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return RateLimited(None)
    return None


def _message_in(response: httpx2.Response) -> str:
    with contextlib.suppress(ValueError, RecursionError):
        return one_line(text_at(response.json(), "message"), 300)
    return ""


class GitHub:
    """A client for one GitHub host. Its calls block."""

    def __init__(self, api_url: str, token: str) -> None:
        self.url = api_url.rstrip("/")
        self._headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"axiom/{__version__}",
        }
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def page(self, url: str, etag: str = "") -> Page:
        """Fetch one page of a list. Raises RateLimited, Unavailable, or AxiomError for what a retry will not mend."""
        try:
            response = self._get(url, etag)
            if response.status_code == 304:
                return Page(items=None, next="", etag=etag, not_before=0)
            if not response.is_success:
                raise self._exception_for(response)
            answer = response.json()
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError) as error:
            cause = one_line(str(error), 200)
            raise Unavailable(f"No whole answer came from {urlsplit(url).netloc} ({cause}).") from error
        if not isinstance(answer, list):
            raise AxiomError(f"{self.url} does not answer as GitHub's API does. Check `github_url`.")
        next_link = response.links.get("next")
        return Page(
            items=[item for item in answer if isinstance(item, dict)],
            next=urljoin(url, next_link["url"]) if next_link else "",
            etag=response.headers.get("etag", ""),
            not_before=_rate_limit_end(response),
        )

    def _get(self, url: str, etag: str) -> httpx2.Response:
        with httpx2.Client(
            headers=self._headers, timeout=_SECONDS, follow_redirects=True, event_hooks={"request": [self._check_host]}
        ) as client:
            return client.get(url, headers={"If-None-Match": etag} if etag else None)

    def _check_host(self, request: httpx2.Request) -> None:
        configured = httpx2.URL(self.url)
        if (request.url.scheme, request.url.netloc) != (configured.scheme, configured.netloc):
            host = one_line(request.url.netloc.decode(), 100)
            raise AxiomError(f"GitHub pointed to {host}, which is not the configured host; it was not followed.")

    def _exception_for(self, response: httpx2.Response) -> Exception:
        if rate_limit := _rate_limit_in(response):
            return rate_limit
        message = _message_in(response)
        answer = f"GitHub answered {response.status_code}" + (f": {message.rstrip('.')}." if message else ".")
        if response.is_server_error:
            return Unavailable(answer)
        if response.status_code == 422:
            return PastLastPage(answer)
        has_token = "Authorization" in self._headers
        advice = "Check the token." if has_token else "Set GITHUB_TOKEN, or run `gh auth login`."
        return AxiomError(f"{answer} The repository is not there, or may not be read. {advice}")
