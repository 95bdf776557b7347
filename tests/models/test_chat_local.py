import subprocess
import sys

from adam_label.models.chat_local import LocalChat

QUESTION = "A photo shows a {}. What else is probably in the scene?"


def test_nothing_heavy_is_imported_before_the_first_question():
    program = """
import sys
from adam_label.models.chat_local import LocalChat
from adam_label.models.chat_server import ServerChat
chat = LocalChat()
assert "SmolLM2-360M-Instruct@" in chat.identity and chat.list_names([], 5) == []
chat.release()
assert ServerChat("localhost:8080", "small").identity
assert not {"torch", "transformers", "httpx"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_default_model_lists_what_goes_with_an_object():
    chat = LocalChat()

    with_fork, with_light = chat.list_names([QUESTION.format("fork"), QUESTION.format("traffic light")], 4)
    chat.release()

    assert {"spoon", "knife", "plate", "table"} & set(with_fork)
    assert "fork" not in with_fork
    assert {"car", "pedestrian"} & set(with_light)
    assert len(set(with_fork)) == len(set(with_light)) == 4
