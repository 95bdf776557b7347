import pytest

from adam_label.errors import UsageError
from adam_label.models.server_address import KEY_VARIABLE, ServerAddress


@pytest.mark.parametrize(
    ("url", "root"),
    [
        ("http://localhost:8080", "http://localhost:8080/v1"),
        (" HTTP://LocalHost:8080/v1/ ", "http://localhost:8080/v1"),
        ("localhost:8080", "http://localhost:8080/v1"),
        ("http://[::1]:8080/v1/chat/completions/", "http://[::1]:8080/v1"),
        ("https://llm.example/team", "https://llm.example/team/v1"),
        ("https://llm.example/v1beta/openai/", "https://llm.example/v1beta/openai"),
        ("https://llm.example/api/chat/completions", "https://llm.example/api"),
        ("https://ann:hunter2@llm.example/v1?key=hunter2#top", "https://llm.example/v1"),
    ],
)
def test_a_url_is_taken_as_users_type_it(url, root):
    address = ServerAddress.parse(url)
    assert address.root == root
    assert "hunter2" not in repr(address)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "http://",
        "llm.example/v1",
        "ftp://llm.example",
        "http://llm.example:port",
        "http://llm..example",
        "http://llm example",
        "http://[::1",
        "http://ann:hunter2/x@llm.example",
        "http://ann:12/hunter2@llm.example",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(url):
    with pytest.raises(UsageError, match="must look like") as caught:
        ServerAddress.parse(url)
    assert "hunter2" not in str(caught.value)


def test_a_garbled_key_is_refused_without_quoting_it(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "hunter2\nmore")
    with pytest.raises(UsageError, match=KEY_VARIABLE) as caught:
        ServerAddress.parse("localhost")
    assert "hunter2" not in str(caught.value)
