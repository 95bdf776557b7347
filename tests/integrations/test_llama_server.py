import pytest

from adam_label.errors import AdamError
from adam_label.models.chat_server import ServerChat

pytestmark = pytest.mark.integration


def test_the_servers_only_model_is_found(llama_url):
    assert "SmolLM2" in ServerChat(llama_url).model


def test_each_question_gets_its_own_sensible_names(llama_url):
    questions = ["Which animals live on a farm?", "Which fruits are sold at a market?"]

    animals, fruits = ServerChat(llama_url).list_names(questions, 5)

    print(animals, fruits)
    assert {"cow", "pig", "sheep", "horse", "chicken", "dog"} & {name.removesuffix("s") for name in animals}
    assert {"apple", "banana", "orange"} & {name.removesuffix("s") for name in fruits}


def test_the_schema_holds_a_small_model_to_the_form(llama_url):
    question = (
        "A photo shows a person at the left and a dog at the bottom right. It also shows a small, red, "
        "shiny, round plastic object at the top. What could that object be?"
    )

    [names] = ServerChat(f"{llama_url}/v1/chat/completions").list_names([question], 3)

    print(names)
    assert 1 <= len(names) <= 3


def test_a_wrong_path_is_one_clear_error(llama_url):
    with pytest.raises(AdamError, match=r"404.*Check the URL"):
        ServerChat(f"{llama_url}/wrong", "any").list_names(["Which animals live on a farm?"], 3)
