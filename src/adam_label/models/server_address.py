"""A language-model server's URL as a user types it, split into what may be shown and what may not."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from adam_label.errors import UsageError

KEY_VARIABLE = "ADAM_LLM_API_KEY"
CHAT_PATH = "/chat/completions"
LOOPBACK_HOSTS = frozenset({"localhost", "127.0.0.1", "::1"})
# As in /v1, /api/v1 and /v1beta/openai.
VERSIONED_PATH = re.compile(r"/v\d")
# It does not quote the URL: in a malformed one, a password can't be told from the rest.
MALFORMED = (
    "The language-model server's URL must look like http://localhost:8080 or https://HOST/v1, "
    "with any special character in a password percent-encoded."
)


@dataclass(frozen=True)
class ServerAddress:
    """Where to send requests. Only `root` is safe to show or store."""

    root: str
    is_loopback: bool
    query: str = field(repr=False)
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "ServerAddress":
        """The address in `url`, with the environment's key, or else the URL's own user and password."""
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"//{url}")
            port = parts.port
            (parts.hostname or "").encode("idna")
        except ValueError:
            raise UsageError(MALFORMED) from None
        is_loopback = parts.hostname in LOOPBACK_HOSTS
        # Guessing http for another machine could send the key in the clear.
        scheme = parts.scheme or ("http" if is_loopback else "")
        login, _, host = parts.netloc.rpartition("@")
        # An @ after the host is the end of a password that held a /, ? or #.
        stray_login = "@" in parts.path + parts.query + parts.fragment
        legible = url.isprintable() and " " not in url
        if scheme not in ("http", "https") or not parts.hostname or port == 0 or stray_login or not legible:
            raise UsageError(MALFORMED)

        key = _key()
        user, _, password = map(unquote, login.partition(":"))
        basic = b64encode(f"{user}:{password}".encode()).decode() if login else ""
        query_values = [pair.rpartition("=")[2] for pair in parts.query.split("&")]
        secrets = {key, basic, user, password, *query_values, *map(unquote, query_values)} - {""}
        return cls(
            root=f"{scheme}://{host.lower()}{_api_path(parts.path)}",
            is_loopback=is_loopback,
            query=parts.query,
            authorization=f"Bearer {key}" if key else f"Basic {basic}" if basic else None,
            secrets=tuple(sorted(secrets, key=len, reverse=True)),  # One may lie within another.
        )

    def quote(self, text: str) -> str:
        """A server's words as one printable line, without any secret that it echoed."""
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())


def _api_path(path: str) -> str:
    path = path.rstrip("/")
    if path.endswith(CHAT_PATH) or VERSIONED_PATH.search(path):
        return path.removesuffix(CHAT_PATH)
    return f"{path}/v1"


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
    return key
