"""JSON requests to a language-model server, bounded in time, size and number. Imports httpx."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import sleep
from typing import Any, TypeVar

import httpx

from adam_label.errors import AdamError, UsageError
from adam_label.models.server_address import KEY_VARIABLE, MALFORMED, ServerAddress

CONNECT_SECONDS = 10.0
# Long enough for a server to load a model on its first request, or to queue a few on a CPU.
REPLY_SECONDS = 120.0
# The pauses between tries, unless the server asks for longer ones.
BACK_OFF_SECONDS = (1.0, 2.0, 4.0, 8.0)
# Most rate limits are counted by the minute.
MAX_RETRY_AFTER_SECONDS = 60.0
# An answer takes a few kB, and a large provider's list of models about 1 MB.
MAX_REPLY_BYTES = 4_000_000
MAX_QUOTE_LENGTH = 200
# What parsing and indexing raise on a reply of the wrong shape.
WRONG_SHAPE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)

T = TypeVar("T")


class RejectedRequestError(AdamError):
    """The server found fault with the request's content. `reply` is its own words, not to be shown."""

    def __init__(self, message: str, reply: str) -> None:
        super().__init__(message)
        self.reply = reply


class _PassingError(Exception):
    """Another try may work."""

    def __init__(self, reason: str, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class ServerClient:
    """Connections to one server, which threads may share."""

    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        self._http = httpx.Client(
            headers={"Authorization": address.authorization} if address.authorization else {},
            timeout=httpx.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
            follow_redirects=False,
            trust_env=not address.is_loopback,  # A proxy can't reach this machine's loopback.
        )

    def close(self) -> None:
        self._http.close()

    def request(self, path: str, read: Callable[[Any], T], body: dict[str, Any] | None = None) -> T:
        """What `read` makes of the JSON reply to a GET, or to a POST of `body`."""
        for pause in BACK_OFF_SECONDS:
            try:
                return self._try(path, read, body)
            except _PassingError as error:
                sleep(max(pause, min(error.retry_after, MAX_RETRY_AFTER_SECONDS)))
        try:
            return self._try(path, read, body)
        except _PassingError as error:
            raise AdamError(
                f"{self._address.root}: gave up after {len(BACK_OFF_SECONDS) + 1} tries: the language-model "
                f"server {error}. Check it, then run the same command again."
            ) from None

    def _try(self, path: str, read: Callable[[Any], T], body: dict[str, Any] | None) -> T:
        response, text = self._exchange(path, body)
        if not response.is_success:
            raise self._failure(response, text)
        try:
            return read(json.loads(text))
        except WRONG_SHAPE:
            raise _PassingError("did not answer with the JSON that was asked for") from None

    def _exchange(self, path: str, body: dict[str, Any] | None) -> tuple[httpx.Response, str]:
        url = f"{self._address.root}{path}?{self._address.query}".removesuffix("?")
        deadline = time.monotonic() + REPLY_SECONDS  # httpx's time-out starts anew with each byte.
        content = bytearray()
        try:
            with self._http.stream("POST" if body else "GET", url, json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise _PassingError("sent far too long a reply")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("past the deadline")
        except httpx.InvalidURL:
            raise UsageError(MALFORMED) from None
        except httpx.TimeoutException:
            raise _PassingError("did not answer in time") from None
        except httpx.HTTPError as error:
            reason = self._quote(str(error)) or type(error).__name__
            raise _PassingError(f"could not be reached ({reason})") from None
        return response, content.decode(errors="replace")

    def _failure(self, response: httpx.Response, text: str) -> Exception:
        status = response.status_code
        answered = f"{self._address.root}: the language-model server answered {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            # Its words are left out, as they often hold a part of the key.
            return AdamError(f"{answered}. Set {KEY_VARIABLE} to a key that it accepts.")
        if status < HTTPStatus.BAD_REQUEST:
            return AdamError(f"{answered}, a redirect, which ADAM does not follow. Give the final URL.")
        words = self._quote(_error_message(text)) or "no reason given"
        if response.is_server_error or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
            retry_after = _seconds_until(response.headers.get("Retry-After", ""))
            return _PassingError(f"answered {status} ({words})", retry_after)
        message = f"{answered} ({words}). Check the URL and the model's name."
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
            return RejectedRequestError(message, text)
        return AdamError(message)

    def _quote(self, text: str) -> str:
        return self._address.quote(text)[:MAX_QUOTE_LENGTH]


def _error_message(text: str) -> str:
    with suppress(*WRONG_SHAPE):
        return str(json.loads(text)["error"]["message"])
    return text


def _seconds_until(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return float(retry_after)
    with suppress(OverflowError, TypeError, ValueError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0.0
