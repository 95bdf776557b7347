"""A chat model behind an OpenAI-compatible server, such as llama.cpp's."""

import json
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any

from adam_label.errors import AdamError, UsageError
from adam_label.models.language import MAX_NAME_LENGTH, clean_names
from adam_label.models.server_address import CHAT_PATH, ServerAddress

if TYPE_CHECKING:
    from adam_label.models.server_client import ServerClient

# The form is spelled out because some servers ignore the schema, and others never show it to the model.
INSTRUCTION = (
    "Name {count} different physical objects, the likeliest first, each as a short singular noun. "
    'Answer only with a JSON object that has them in a list under the key "names".'
)
# Raise this when a change to the request or to cleaning changes answers, so that stored ones are not reused.
REQUEST_VERSION = 1
# As many as llama.cpp's server decodes at once by default, and few enough for a rate limit.
PARALLEL_REQUESTS = 4
# Far more than a list takes, since a reasoning model's thoughts count against it.
MAX_TOKENS = 2048
# OpenAI's reasoning models refuse the first two, and some servers the third. A request works without them.
OPTIONAL_FIELDS = ("max_tokens", "temperature", "response_format")
MAX_MODELS_SHOWN = 10


class ServerChat:
    """A model on a server. With no `model`, the server's only one. The key comes from ADAM_LLM_API_KEY."""

    def __init__(self, url: str, model: str | None = None) -> None:
        self._address = ServerAddress.parse(url)
        self._chosen_model = model
        self._refused_fields: set[str] = set()

    @cached_property
    def model(self) -> str:
        """The model's name on the server, which is asked for it if none was chosen."""
        return self._chosen_model or self._only_model()

    @property
    def identity(self) -> str:
        return f"{self.model}@{self._address.root}|{INSTRUCTION}|{REQUEST_VERSION}"

    def list_names(self, questions: Sequence[str], count: int) -> list[list[str]]:
        bodies = [_request_body(self.model, question, count) for question in questions]
        # Unlike an executor, this pool does not wait for requests in flight after a failure or Ctrl-C.
        with closing(self._connect()) as client, ThreadPool(PARALLEL_REQUESTS) as pool:
            answers = pool.imap(lambda body: self._ask(client, body), bodies)
            return [clean_names(answer, count) for answer in answers]

    def _ask(self, client: "ServerClient", body: dict[str, Any]) -> list[str]:
        from adam_label.models.server_client import RejectedRequestError

        body = {field: value for field, value in body.items() if field not in self._refused_fields}
        try:
            return client.request(CHAT_PATH, _read_names, body)
        except RejectedRequestError as error:
            blamed = {field for field in OPTIONAL_FIELDS if field in body and field in error.reply}
            if not blamed:
                raise
            self._refused_fields.update(blamed)
        return self._ask(client, body)

    def _only_model(self) -> str:
        with closing(self._connect()) as client:
            models = client.request("/models", _read_models)
        if len(models) == 1:
            return models[0]
        if not models:
            raise AdamError(
                f"{self._address.root}: the server lists no model. Load one, or name it with --llm."
            )
        choices = self._address.quote(", ".join(models[:MAX_MODELS_SHOWN]))
        more = ", ..." if len(models) > MAX_MODELS_SHOWN else ""
        raise UsageError(
            f"{self._address.root}: the server has {len(models)} models. Choose with --llm: {choices}{more}"
        )

    def _connect(self) -> "ServerClient":
        from adam_label.models.server_client import ServerClient

        return ServerClient(self._address)


def _request_body(model: str, question: str, count: int) -> dict[str, Any]:
    # The limits end a small model's loops. An item cut off at this length is too long to pass as a name.
    item = {"type": "string", "maxLength": 2 * MAX_NAME_LENGTH}
    schema = {
        "type": "object",
        "properties": {"names": {"type": "array", "items": item, "maxItems": count}},
        "required": ["names"],
        "additionalProperties": False,
    }
    return {
        "model": model,
        # One user message, as some chat templates refuse a system message.
        "messages": [{"role": "user", "content": f"{question} {INSTRUCTION.format(count=count)}"}],
        "temperature": 0,
        "max_tokens": MAX_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "object_names", "strict": True, "schema": schema},
        },
    }


def _read_names(reply: Any) -> list[str]:
    # A server that ignores the schema may put thoughts, or a code fence, round the JSON.
    content = reply["choices"][0]["message"]["content"].rpartition("</think>")[2]
    answer, _ = json.JSONDecoder().raw_decode(content, content.index("{"))
    return _strings(answer["names"])


def _read_models(reply: Any) -> list[str]:
    return sorted(set(_strings([model["id"] for model in reply["data"] or []])))


def _strings(value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise TypeError("not a list of strings")
    return value
