"""The paper's two baselines. Both see a tight crop, and both are given the class list."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from adam_label import images
from adam_label.arrays import Floats, largest, softmax
from adam_label.dataset import Guess
from adam_label.evaluation.blip import Answerer
from adam_label.evaluation.figures import Record, accuracy
from adam_label.evaluation.hiding import shuffled
from adam_label.evaluation.runner import Run, Runner
from adam_label.evaluation.trial import TOP, Trial
from adam_label.method.lexicon import CAPTION, phrase_of
from adam_label.method.recipes import RECIPES
from adam_label.repository.store import key_of
from adam_label.stages.captions import embed_captions
from adam_label.stages.workbench import release

QUESTION = "Is this a {}?"
YES, NAMES_IT = 100, 80


def by_encoder(runner: Runner, paper: Run) -> Trial:
    """A softmax over the class names. The paper's recipe has embedded the crops."""
    bench, classes = runner.bench(RECIPES["paper"]), runner.sample.classes
    captions = embed_captions(bench, [CAPTION.format(phrase_of(label)) for label in classes])
    chances = softmax(bench.encoder.logit_scale * paper.outcome.embeddings @ captions.T)
    release(bench.encoder)
    return replace(paper.trial, guesses=_guesses(chances, classes))


def by_questions(
    runner: Runner, model: Answerer, rivals: Mapping[str, Trial], most: int, seed: int
) -> Record:
    """On a sample of the rivals' boxes, beside their figures on the same sample."""
    whole, classes = next(iter(rivals.values())), runner.sample.classes
    places = np.sort(shuffled(len(whole.boxes), seed, "questions")[:most])
    boxes = whole.boxes[places]
    answers = [_answers(runner, model, box) for box in runner.each("Asking BLIP", boxes.tolist())]
    points = np.array([[score_answer(*pair) for pair in zip(row, classes, strict=True)] for row in answers])
    # Less than a point each, so they only break ties. The list's order would favour its first classes.
    lots = shuffled(points.size, seed, "ties").reshape(points.shape) / points.size
    trial = replace(whole, boxes=boxes, guesses=_guesses((points + lots) / (YES + 1), classes))
    tied = points == points.max(axis=1, keepdims=True)
    return accuracy(trial) | {
        "model": model.identity,
        "tied": tied.sum(axis=1).mean(),
        "among_tied": tied[np.arange(len(boxes)), [classes.index(label) for label in trial.truth]].mean(),
        "same_boxes": {name: accuracy(rival, places) for name, rival in rivals.items()},
    }


def score_answer(answer: str, label: str) -> int:
    answer = phrase_of(answer)
    if answer == "yes":
        return YES
    return NAMES_IT if re.search(rf"(?<!\w){re.escape(phrase_of(label))}(?!\w)", answer) else 0


def _answers(runner: Runner, model: Answerer, box: int) -> list[str]:
    picture, corners = runner.sample.locate(box)
    questions = [QUESTION.format(phrase_of(label)) for label in runner.sample.classes]
    key = key_of(model.identity, picture.fingerprint, corners.tolist(), questions)
    if (answers := runner.repository.answer(key)) is None:
        whole_pixels = (*np.floor(corners[:2]), *np.ceil(corners[2:]))
        answers = model.answer(images.decode(picture.ref).crop(whole_pixels), questions)
        runner.repository.add_answers([(key, QUESTION, answers)])
    return answers


def _guesses(scores: Floats, classes: Sequence[str]) -> list[Guess]:
    ranks, best = largest(scores, TOP)
    return [
        Guess(classes[ranked[0]], float(score), tuple(classes[index] for index in ranked))
        for ranked, score in zip(ranks, best[:, 0], strict=True)
    ]
