"""GitHub's REST API: one page at a time, and only ever from the configured host."""

import http.client
import json
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.protocol.capture import TOKEN_VARIABLES
from axiom_client.text import one_line

_SECONDS = 30
_MAX_PAGE_BYTES = 32 << 20
_MOST_REDIRECTS = 3
_REDIRECT_STATUSES = (301, 302, 307, 308)
_NEXT_LINK = re.compile(r'<([^<>]+)>\s*;\s*rel="?next\b')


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


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The standard handler would take the token along to any host."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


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


def _rate_limit_end(headers: Message) -> float:
    """Return when requests are allowed again, or zero unless the headers say that none is left."""
    reset = headers.get("x-ratelimit-reset", "")
    is_used_up = headers.get("x-ratelimit-remaining") == "0"
    return float(reset) if is_used_up and reset.isdigit() else 0


def _rate_limit_in(error: urllib.error.HTTPError) -> RateLimited | None:
    if error.code not in (403, 429):
        return None
    limit_end = _rate_limit_end(error.headers)
    retry_after = error.headers.get("retry-after", "")
    if retry_after.isdigit():
        return RateLimited(max(time.time() + int(retry_after), limit_end))
    if limit_end:
        return RateLimited(limit_end)
    if error.code == 429 or b"rate limit" in error.read(4096).lower():
        return RateLimited(None)
    return None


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
        self._opener = urllib.request.build_opener(_NoRedirects)

    def page(self, url: str, etag: str = "", redirects: int = _MOST_REDIRECTS) -> Page:
        """Fetch one page of a list. Raises RateLimited, Unavailable, or AxiomError for what a retry will not mend."""
        self._check_host(url)
        try:
            headers, answer = self._get(url, etag)
        except urllib.error.HTTPError as error:
            with error:
                if error.code == 304:
                    return Page(items=None, next="", etag=etag, not_before=0)
                if error.code in _REDIRECT_STATUSES and redirects:
                    moved_to = urljoin(url, error.headers.get("location", ""))
                    return self.page(moved_to, etag, redirects - 1)
                raise self._exception_for(error) from error
        except (OSError, ValueError, RecursionError, http.client.HTTPException) as error:
            cause = one_line(str(error), 200)
            raise Unavailable(f"No whole answer came from {urlsplit(url).netloc} ({cause}).") from error
        if not isinstance(answer, list):
            raise AxiomError(f"{self.url} does not answer as GitHub's API does. Check `github_url`.")
        next_link = _NEXT_LINK.search(headers.get("link", ""))
        return Page(
            items=[item for item in answer if isinstance(item, dict)],
            next=urljoin(url, next_link[1]) if next_link else "",
            etag=headers.get("etag", ""),
            not_before=_rate_limit_end(headers),
        )

    def _check_host(self, url: str) -> None:
        asked = urlsplit(url)
        configured = urlsplit(self.url)
        if asked.scheme != configured.scheme or asked.netloc != configured.netloc:
            host = one_line(asked.netloc, 100)
            raise AxiomError(f"GitHub pointed to {host}, which is not the configured host; it was not followed.")

    def _get(self, url: str, etag: str) -> tuple[Message, Any]:
        """Return the response's headers and its decoded JSON."""
        headers = dict(self._headers)
        if etag:
            headers["If-None-Match"] = etag
        with self._opener.open(urllib.request.Request(url, headers=headers), timeout=_SECONDS) as response:
            text = response.read(_MAX_PAGE_BYTES).decode(errors="replace")
            return response.headers, json.loads(text)

    def _exception_for(self, error: urllib.error.HTTPError) -> Exception:
        if rate_limit := _rate_limit_in(error):
            return rate_limit
        if error.code >= 500:
            return Unavailable(f"GitHub answered {error.code}.")
        has_token = "Authorization" in self._headers
        advice = "Check the token." if has_token else "Set GITHUB_TOKEN, or run `gh auth login`."
        return AxiomError(f"GitHub answered {error.code}: the repository is not there, or may not be read. {advice}")
