"""The real model."""

import skimage.data
from PIL import Image

from adam_label.evaluation import blip
from adam_label.evaluation.blip import Blip

QUESTIONS = ["Is this a cat?", "Is this a cup?", "What is the main thing that this picture shows?"]


def test_shared_work_gives_the_answers_of_one_question_at_a_time(monkeypatch):
    from transformers import BlipImageProcessorPil

    monkeypatch.setattr(blip, "QUESTIONS_AT_ONCE", 2)
    model, questions = Blip(), QUESTIONS[::-1]
    cat, cup = (Image.fromarray(pixels) for pixels in (skimage.data.chelsea(), skimage.data.coffee()))
    pixels = model.checkpoint.load(BlipImageProcessorPil)(cat, return_tensors="pt").pixel_values
    singly = [
        model.network.generate(
            model.tokenizer(question, return_tensors="pt").input_ids,
            pixels.to(model.network.dtype),
            max_new_tokens=blip.LONGEST_ANSWER,
        )[0]
        for question in questions
    ]

    assert (model.tensor(cat) - pixels).abs().max() < 0.02
    assert model.answer(cat, questions) == model.tokenizer.batch_decode(singly, skip_special_tokens=True)
    assert [model.answer(picture, QUESTIONS[:2]) for picture in (cat, cup)] == [["yes", "no"], ["no", "yes"]]
