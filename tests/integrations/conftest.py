"""Outside programs, started on loopback for the tests that ask for them."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

BUILD = Path(__file__).parents[2] / "build"
LLAMA_SERVER = BUILD / "llama.cpp" / "bin" / "llama-server"
LLAMA_MODEL = BUILD / "SmolLM2-135M-Instruct.gguf"
START_SECONDS = 120


@pytest.fixture(scope="session")
def llama_url(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """The URL, without /v1, of a llama.cpp server that has one small model."""
    if not (LLAMA_SERVER.exists() and LLAMA_MODEL.exists()):
        pytest.fail("llama.cpp is not installed: run `make test-integrations`.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    log = tmp_path_factory.mktemp("llama") / "server.log"
    command = [LLAMA_SERVER, "--model", LLAMA_MODEL, "--host", "127.0.0.1", "--port", str(port)]
    # One thread, as llama.cpp's threads spin on each other when the machine is busy.
    command += ["--threads", "1"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            if not becomes_healthy(server, url):
                pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')}")
            yield url
        finally:
            server.kill()


def becomes_healthy(server: subprocess.Popen[bytes], url: str) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/health", trust_env=False).is_success:
                return True
        time.sleep(0.2)
    return False
