import subprocess
import sys

import pytest
import torch
from devices import CUDA
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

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


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_a_model_from_a_folder_answers_on_the_device(tmp_path, device):
    """Its layers do nothing, and each of its words calls up the next."""
    words = ["<unknown>", "a", "spoon", ",", "knife", ".", "<end>"]
    tokenizer = Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(words)}, words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    template = "{{ messages[-1].content }} "
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=words[-1], chat_template=template
    ).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(words), eos_token_id=len(words) - 1, **sizes))
    model.model.embed_tokens.weight.data = torch.eye(len(words), 8)
    model.lm_head.weight.data = torch.eye(len(words), 8).roll(1, dims=0)
    model.save_pretrained(tmp_path)
    chat = LocalChat(str(tmp_path), device)

    assert chat.list_names(["Short?", "A longer question?"], 5) == [["spoon", "knife"]] * 2
    assert chat._loaded()._model.device.type == device
