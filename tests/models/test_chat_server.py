import json
import socket
import threading
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from adam_label.errors import AdamError, UsageError
from adam_label.models import server_client
from adam_label.models.chat_server import PARALLEL_REQUESTS, ServerChat
from adam_label.models.server_address import KEY_VARIABLE

TRIES = len(server_client.BACK_OFF_SECONDS) + 1


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds_per_byte: float = 0.0


def saying(content, **options):
    return Reply({"choices": [{"message": {"content": content}}]}, **options)


def naming(*names, **options):
    return saying(json.dumps({"names": names}), **options)


def failing(status, message="no", **options):
    return Reply({"error": {"message": message}}, status, **options)


def listing(*models):
    return Reply({"data": [{"id": model} for model in models]})


class Handler(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, and then the last one for ever."""

    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        reply = self.server.replies.pop(0) if len(self.server.replies) > 1 else self.server.replies[0]
        reply = reply(body) if callable(reply) else reply
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for header in reply.headers.items():
            self.send_header(*header)
        self.end_headers()
        for piece in [bytes([byte]) for byte in content] if reply.seconds_per_byte else [content]:
            time.sleep(reply.seconds_per_byte)
            self.wfile.write(piece)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.replies, server.requests = [naming("dog")], []
        server.handle_error = lambda *_: None  # The client hangs up on purpose.
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between tries, noted instead of taken."""
    pauses = []
    monkeypatch.setattr(server_client, "sleep", pauses.append)
    return pauses


def ask(url):
    return ServerChat(url, "small").list_names(["What is it?"], 2)[0]


def test_a_question_is_asked_greedily_with_a_schema_and_its_answer_cleaned(server):
    server.replies = [naming("A Dog", "dog", "<b>", "cat", "cow")]

    assert ask(server.url) == ["dog", "cat"]

    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert "Authorization" not in request.headers
    assert (request.body["model"], request.body["temperature"]) == ("small", 0)
    assert request.body["response_format"]["json_schema"]["schema"]["properties"]["names"]["maxItems"] == 2


def test_questions_are_asked_in_parallel_and_answered_in_order(server):
    together = threading.Barrier(PARALLEL_REQUESTS, timeout=10)

    def echo(body):
        together.wait()
        return naming(body["messages"][0]["content"].split()[0])

    server.replies = [echo]
    questions = [f"thing{number}" for number in range(2 * PARALLEL_REQUESTS)]

    assert ServerChat(server.url, "small").list_names(questions, 1) == [[name] for name in questions]


def test_thoughts_and_a_code_fence_round_the_answer_are_ignored(server):
    server.replies = [saying('<think>{"names": ["cat"]}?</think>```json\n{"names": ["dog"]}\n```')]
    assert ask(server.url) == ["dog"]


def test_a_well_formed_answer_may_hold_no_name(server):
    server.replies = [naming("I cannot tell")]
    assert ask(server.url) == []


def test_the_only_model_is_looked_up_once_and_only_when_needed(server):
    server.replies = [listing("tiny"), naming("dog")]
    chat = ServerChat(server.url)
    assert not server.requests

    assert chat.identity == ServerChat(f"{server.url}/v1/", "tiny").identity
    chat.list_names(["What is it?"], 1)

    assert [request.path for request in server.requests] == ["/v1/models", "/v1/chat/completions"]
    assert server.requests[1].body["model"] == "tiny"


def test_several_models_are_offered_as_choices(server):
    server.replies = [listing("tiny", "huge")]
    with pytest.raises(UsageError, match="--llm: huge, tiny"):
        ServerChat(server.url).list_names(["What is it?"], 1)


def test_a_server_with_no_model_says_so(server):
    server.replies = [listing()]
    with pytest.raises(AdamError, match="no model"):
        ServerChat(server.url).list_names(["What is it?"], 1)


def test_a_field_that_the_server_refuses_is_left_out_from_then_on(server):
    server.replies = [failing(400, "Unsupported parameter: 'max_tokens'"), naming("dog")]
    chat = ServerChat(server.url, "small")

    assert chat.list_names(["What is it?"], 1) == chat.list_names(["And this?"], 1) == [["dog"]]
    assert ["max_tokens" in request.body for request in server.requests] == [True, False, False]


def test_a_server_that_refuses_every_form_of_request_is_given_up(server):
    server.replies = [failing(400, "bad temperature")]
    with pytest.raises(AdamError, match="bad temperature"):
        ask(server.url)
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [400, 401, 500])
def test_the_key_is_sent_but_never_shown(server, monkeypatch, status):
    monkeypatch.setenv(KEY_VARIABLE, "hunter2\n")
    server.replies = [failing(status, "the key\nhunter2 is \x1b[31mwrong")]

    with pytest.raises(AdamError) as caught:
        ask(server.url)

    assert server.requests[0].headers["Authorization"] == "Bearer hunter2"
    assert "hunter2" not in str(caught.value) + ServerChat(server.url, "small").identity
    assert str(caught.value).isprintable()


def test_credentials_in_the_url_are_sent_but_never_shown(server):
    url = server.url.replace("//", "//alice:hunter%32@") + "/v1?token=swordfish"
    server.replies = [failing(404, "alice hunter2 swordfish YWxpY2U6aHVudGVyMg==")]

    with pytest.raises(AdamError, match=r"404 \([* ]+\)"):
        ask(url)

    [request] = server.requests
    assert request.headers["Authorization"] == "Basic YWxpY2U6aHVudGVyMg=="
    assert request.path == "/v1/chat/completions?token=swordfish"
    assert ServerChat(url, "small").identity == ServerChat(server.url, "small").identity


@pytest.mark.parametrize("status", [307, 400, 401, 403, 404])
def test_a_refusal_is_not_retried_nor_a_redirect_followed(server, status):
    server.replies = [failing(status, headers={"Location": f"{server.url}/elsewhere"})]
    with pytest.raises(AdamError, match=f"answered {status}"):
        ask(server.url)
    assert len(server.requests) == 1


def test_a_passing_failure_is_outlasted_with_growing_pauses(server, pauses):
    server.replies = [failing(503), failing(429), saying("Woof!"), naming("dog")]
    assert ask(server.url) == ["dog"]
    assert pauses == [1, 2, 4]


@pytest.mark.parametrize(("header", "pause"), [("7", 7), ("86400", 60), ("-1", 1), ("nan", 1), ("soon", 1)])
def test_retry_after_is_honoured_up_to_a_limit(server, pauses, header, pause):
    server.replies = [failing(429, headers={"Retry-After": header}), naming("dog")]
    ask(server.url)
    assert pauses == [pause]


def test_retry_after_may_be_a_date(server, pauses):
    date = formatdate(time.time() + 30, usegmt=True)
    server.replies = [failing(503, headers={"Retry-After": date}), naming("dog")]
    ask(server.url)
    assert 20 < pauses[0] <= 30


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (failing(500, "out of memory"), "out of memory"),
        (Reply(b"<html>\xff"), "JSON"),
        (Reply(b"[" * 100_000), "JSON"),
        (Reply({"choices": []}), "JSON"),
        (saying(None), "JSON"),
        (saying('{"names": "dog"}'), "JSON"),
        (saying('{"names": ["dog", "ca'), "JSON"),
        (naming(1, 2), "JSON"),
        (Reply(b" " * (server_client.MAX_REPLY_BYTES + 1)), "too long"),
    ],
)
def test_lasting_nonsense_ends_in_one_clear_error(server, reply, reason):
    server.replies = [reply]
    with pytest.raises(AdamError, match=f"gave up after {TRIES} tries.*{reason}"):
        ask(server.url)
    assert len(server.requests) == TRIES


@pytest.mark.parametrize("seconds_per_byte", [0.01, 0.2], ids=["trickling", "silent"])
def test_a_slow_server_is_given_up(server, monkeypatch, seconds_per_byte):
    monkeypatch.setattr(server_client, "REPLY_SECONDS", 0.05)
    server.replies = [naming("dog", seconds_per_byte=seconds_per_byte)]
    with pytest.raises(AdamError, match="did not answer in time"):
        ask(server.url)


def test_a_server_that_is_down_is_given_up(monkeypatch):
    monkeypatch.setattr(
        server_client, "CONNECT_SECONDS", 0.05
    )  # Some systems stay silent instead of refusing.
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(AdamError, match="gave up"):
            ask(f"127.0.0.1:{unheard.getsockname()[1]}")


def test_a_failure_stops_the_questions_not_yet_asked(server):
    server.replies = [failing(401, seconds_per_byte=0.002)]
    with pytest.raises(AdamError, match=KEY_VARIABLE):
        ServerChat(server.url, "small").list_names(["What is it?"] * 32, 1)
    assert len(server.requests) < 32
