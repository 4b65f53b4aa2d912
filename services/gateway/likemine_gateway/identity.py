"""Who sent a request: the holder of an API key, or of an identity provider's token."""

from typing import Any

import jwt

from likemine import keys
from likemine.access import Caller, Permission
from likemine.errors import UnauthenticatedError, UnavailableError
from likemine.sources import all_sources
from likemine.workspace import Workspace

# No shared-secret algorithm: with one, the provider's public key could sign a token.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
CLOCK_SKEW_SECONDS = 30
SOURCES_CLAIM = "likemine_sources"


class Identifier:
    def __init__(self, workspace: Workspace) -> None:
        self.settings = workspace.settings
        self.database = workspace.database
        self._jwks = jwt.PyJWKClient(url, timeout=5) if (url := self.settings.jwt_jwks_url) else None

    def identify(self, authorization: str) -> Caller:
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer" or not (secret := secret.strip()):
            raise UnauthenticatedError("Send `Authorization: Bearer KEY`. `likemine key create NAME` makes a key.")
        if self._jwks and not secret.startswith(keys.PREFIX):
            return self._caller_of(self._claims(self._jwks, secret))
        with self.database.connect() as connection:
            return keys.caller_with_key(connection, secret)

    def _claims(self, jwks: jwt.PyJWKClient, token: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                token,
                jwks.get_signing_key_from_jwt(token),
                ALGORITHMS,
                issuer=self.settings.jwt_issuer,
                audience=self.settings.jwt_audience,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "sub"]},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise UnavailableError("The identity provider's keys could not be fetched.") from error
        except jwt.PyJWTError as error:
            raise UnauthenticatedError(f"The token was refused: {type(error).__name__}.") from error

    def _caller_of(self, claims: dict[str, Any]) -> Caller:
        source_ids = None
        if SOURCES_CLAIM in claims:
            names = _words(claims[SOURCES_CLAIM])
            with self.database.connect() as connection:
                source_ids = frozenset(source.id for source in all_sources(connection) if source.name in names)
        scopes = _words(claims.get("scope") or claims.get("scp"))
        # Each end user is a caller, so that users of one platform do not see each other's jobs.
        name = f"{claims.get('client_id') or claims.get('azp') or 'token'}:{claims['sub']}"
        return Caller(name, frozenset(scopes & {*Permission}), source_ids, end_user=claims["sub"])


def _words(claim: Any) -> set[str]:
    """Providers send a list as an array, or as text with spaces."""
    return {str(word) for word in claim} if isinstance(claim, list) else {*str(claim or "").split()}
