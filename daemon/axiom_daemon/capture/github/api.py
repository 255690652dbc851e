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
_NEXT = re.compile(r'<([^<>]+)>\s*;\s*rel="?next\b')


class Page(NamedTuple):
    items: list[dict[str, Any]] | None
    """None if it has not changed."""
    next: str
    etag: str
    not_before: float
    """Set when this was the last request that the rate limit allows."""


class RateLimited(Exception):
    def __init__(self, until: float | None) -> None:
        self.until = until
        """None when GitHub does not say."""


class Unavailable(AxiomError):
    """It may work if tried again."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The standard handler would take the token along to any host."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def site_of(api_url: str) -> str:
    return (urlsplit(api_url).hostname or "").removeprefix("api.")


def token_for(api_url: str, variables: Mapping[str, str]) -> str:
    """As `gh` looks for it. Without one, a public repository can still be read, 60 requests an hour."""
    names = TOKEN_VARIABLES[:2] if site_of(api_url) == "github.com" else (*TOKEN_VARIABLES[2:], *TOKEN_VARIABLES[:2])
    token = next(filter(None, map(variables.get, names)), "").strip()
    if not token:
        try:
            command = ["gh", "auth", "token", "--hostname", site_of(api_url)]
            token = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10, check=True
            ).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return ""
    if not re.fullmatch(r"[!-~]*", token):
        raise AxiomError("The GitHub token has a space or an odd character in it. Set it again.")
    return token


def _reset(headers: Message) -> float:
    reset = headers.get("x-ratelimit-reset", "")
    return float(reset) if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit() else 0


class GitHub:
    def __init__(self, api_url: str, token: str) -> None:
        self.url = api_url.rstrip("/")
        self._headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"axiom/{__version__}",
        }
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._opener = urllib.request.build_opener(_NoRedirects)

    def page(self, url: str, etag: str = "", redirects: int = _MOST_REDIRECTS) -> Page:
        """Raises RateLimited, Unavailable, or AxiomError for what trying again will not mend."""
        if urlsplit(url)[:2] != urlsplit(self.url)[:2]:
            raise AxiomError(
                f"GitHub pointed to {one_line(urlsplit(url).netloc, 100)}, which is not the configured host; it was not followed."
            )
        request = urllib.request.Request(url, headers=self._headers | ({"If-None-Match": etag} if etag else {}))
        try:
            with self._opener.open(request, timeout=_SECONDS) as response:
                headers, items = response.headers, json.loads(response.read(_MAX_PAGE_BYTES).decode(errors="replace"))
        except urllib.error.HTTPError as error:
            with error:
                if error.code == 304:
                    return Page(None, "", etag, 0)
                if error.code in (301, 302, 307, 308) and redirects:
                    return self.page(urljoin(url, error.headers.get("location", "")), etag, redirects - 1)
                raise self._refusal(error) from error
        except (OSError, ValueError, RecursionError, http.client.HTTPException) as error:
            raise Unavailable(
                f"No whole answer came from {urlsplit(url).netloc} ({one_line(str(error), 200)})."
            ) from error
        if not isinstance(items, list):
            raise AxiomError(f"{self.url} does not answer as GitHub's API does. Check `github_url`.")
        following = _NEXT.search(headers.get("link", ""))
        items = [each for each in items if isinstance(each, dict)]
        return Page(items, urljoin(url, following[1]) if following else "", headers.get("etag", ""), _reset(headers))

    def _refusal(self, error: urllib.error.HTTPError) -> Exception:
        if error.code in (403, 429):
            if (wait := error.headers.get("retry-after", "")).isdigit():
                return RateLimited(max(time.time() + int(wait), _reset(error.headers)))
            if _reset(error.headers) or error.code == 429 or b"rate limit" in error.read(4096).lower():
                return RateLimited(_reset(error.headers) or None)
        if error.code >= 500:
            return Unavailable(f"GitHub answered {error.code}.")
        advice = "Check the token." if "Authorization" in self._headers else "Set GITHUB_TOKEN, or run `gh auth login`."
        return AxiomError(f"GitHub answered {error.code}: the repository is not there, or may not be read. {advice}")
