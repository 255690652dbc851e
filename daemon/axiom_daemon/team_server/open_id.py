"""Checking an access token from the team's OpenID provider, and getting one for the dashboard."""

import functools
import threading
import time
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2
import jwt
import msgspec

from axiom_client import team_oauth
from axiom_client.errors import AxiomError, Unreachable
from axiom_client.protocol.team import BeginSignIn, FinishSignIn
from axiom_client.team_http import address_of, checked_url, client_options
from axiom_daemon.team_server.options import OpenId
from axiom_daemon.team_server.refusals import unauthorised

# A token that the provider has revoked works for at most this long.
_INTROSPECTION_SECONDS = 3
_ANSWER_SECONDS = 5
_MOST_REMEMBERED = 20_000
_CLOCK_LEEWAY_SECONDS = 2
# None of these takes a shared secret, for which the provider's public key could be passed off.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")


class SignedIn(NamedTuple):
    subjects: list[str]
    """Their `sub`, and their email address if the provider has verified it."""
    client_id: str


class Verifier:
    """Its methods wait for the network, so call them on a thread."""

    def __init__(self, options: OpenId) -> None:
        self._options = options
        self._issuer = address_of(options.issuer)
        self._client = httpx2.Client(**client_options(self._issuer), timeout=_ANSWER_SECONDS)
        self._introspect = functools.lru_cache(_MOST_REMEMBERED)(self._ask_provider)
        self._discovering = threading.Lock()
        self._provider: team_oauth.Provider | None = None

    def verify(self, token: str, audience: str) -> SignedIn:
        """Say whom a token is for. Raises Refused if it is not valid for `audience`, or Unreachable."""
        if self._options.server_id:
            claims = self._introspect(token, time.monotonic() // _INTROSPECTION_SECONDS)
        else:
            claims = self._decode(token)
        audiences = claims.get("aud")
        if not isinstance(audiences, list):
            audiences = [audiences]
        if audience not in [str(each).rstrip("/") for each in audiences]:
            raise unauthorised(f"It is made out to another audience than {audience}.")
        if claims.get("exp", time.time()) + _CLOCK_LEEWAY_SECONDS < time.time():
            raise unauthorised("It has expired.")
        if not claims.get("sub"):
            raise unauthorised("It names no user.")
        subjects = [str(claims["sub"])]
        if claims.get("email") and claims.get("email_verified") is True:
            subjects.append(str(claims["email"]))
        return SignedIn(subjects, str(claims.get("client_id") or claims.get("azp") or ""))

    def sign_in_page(self, request: BeginSignIn, server_url: str) -> str:
        """Return where to send the dashboard's user. Raises Unreachable."""
        client = self._dashboard_client(server_url)
        return team_oauth.sign_in_page(
            self._discovered(), client | {"scope": "openid email"}, request.state, request.challenge
        )

    def access_token(self, request: FinishSignIn, server_url: str) -> str:
        """Exchange the code that the dashboard's user came back with. Raises AxiomError."""
        form = {"grant_type": "authorization_code", "code": request.code, "code_verifier": request.verifier}
        endpoint = address_of(self._discovered().token_endpoint)
        return team_oauth.request_tokens(endpoint, self._dashboard_client(server_url) | form).access_token

    def _dashboard_client(self, server_url: str) -> dict[str, str]:
        return {"client_id": self._options.client_id, "resource": server_url, "redirect_uri": f"{server_url}/"}

    def _discovered(self) -> team_oauth.Provider:
        """Read the provider's configuration when it is first needed, so that the server starts while that is down."""
        with self._discovering:
            if self._provider is None:
                try:
                    self._provider = team_oauth.discover(self._issuer)
                except AxiomError as error:
                    raise Unreachable(f"Its OpenID provider is not available. {error}") from error
            return self._provider

    @functools.cached_property
    def _keys(self) -> jwt.PyJWKClient:
        return jwt.PyJWKClient(checked_url(self._discovered().jwks_uri), timeout=_ANSWER_SECONDS)

    def _decode(self, token: str) -> dict[str, Any]:
        try:
            jwt.get_unverified_header(token)  # So that the provider is not asked about what is no JWT.
            return jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                algorithms=_ALGORITHMS,
                issuer=self._options.issuer,
                leeway=_CLOCK_LEEWAY_SECONDS,
                options={"require": ["exp", "iss"], "verify_aud": False},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise Unreachable("Its OpenID provider's keys could not be read.") from error
        except jwt.ExpiredSignatureError as error:
            raise unauthorised("It has expired.") from error
        except (jwt.PyJWTError, TypeError) as error:  # The second is for an algorithm that does not fit the key.
            raise unauthorised("It is not a token of this server's, or of its OpenID provider's.") from error

    def _ask_provider(self, token: str, period: float) -> dict[str, Any]:
        """Introspect a token. `period` only makes a remembered answer lapse."""
        endpoint = self._discovered().introspection_endpoint
        if not endpoint:
            raise Unreachable("Its OpenID provider offers no introspection, which --oidc-server-id needs.")
        credentials = (quote(self._options.server_id, safe=""), quote(self._options.secret, safe=""))
        try:
            response = self._client.post(checked_url(endpoint), data={"token": token}, auth=credentials)
            # Some providers answer so for a kind of token that they cannot look up.
            if response.status_code == httpx2.codes.BAD_REQUEST:
                raise unauthorised("The OpenID provider cannot look it up.")
            claims = msgspec.json.decode(response.raise_for_status().content, type=dict[str, Any])
        except (httpx2.HTTPError, msgspec.DecodeError) as error:
            raise Unreachable(f"Its OpenID provider did not answer about a token ({type(error).__name__}).") from error
        is_an_access_token = str(claims.get("token_type", "bearer")).lower() in ("bearer", "access_token")
        if claims.get("active") is not True or not is_an_access_token:
            raise unauthorised("It has expired or been revoked, or is not an access token of the OpenID provider's.")
        return claims
