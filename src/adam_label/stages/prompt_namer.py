"""The paper's proposals and vote: a prompt for each box, the repository's vote, and the re-rank."""

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.errors import AdamError
from adam_label.method import attributes, context
from adam_label.method.ballots import padded, tally
from adam_label.method.lexicon import EVERYDAY, Lexicon
from adam_label.method.regions import SURE
from adam_label.method.vote import label_probabilities, rerank
from adam_label.repository.neighbours import nearest
from adam_label.stages.ask import ask
from adam_label.stages.captions import embed_captions, reader_for, shipped_lexicon
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.workbench import Workbench

LAST_RESORT = 1e-6  # The weight of names that no neighbour proposed. They only fill a short list.


class PromptNamer:
    def __init__(self, bench: Workbench, task: Task) -> None:
        self._bench = bench
        self._task = task

    def propose_and_vote(self, pool: Pool) -> Verdict:
        bench, recipe, count = self._bench, self._bench.recipe, len(pool.unnamed)
        # Only boxes that the language model was asked about have a list to vote with.
        pool = pool.keeping(lambda entry: bool(entry.candidates))
        others, embeddings = pool.others, pool.embeddings

        # Once the repository holds a full vote, it names later boxes without the language model.
        questions = [] if len(others) >= recipe.voters else self._questions(pool.unnamed, embeddings[:count])
        answers = ask(bench, questions) if questions else {}
        candidates = [_things(answers[question]) for question in questions] or [[] for _ in range(count)]
        lists = [*candidates, *(entry.candidates for entry in others)]
        lexicon = self._lexicon([*(name for names in lists for name in names), *(e.name for e in others)])
        label_sets = padded([lexicon.find_all(names) for names in lists])

        reader = reader_for(bench, lexicon)
        if questions:
            voters = nearest(embeddings, count, recipe.voters, include_self=True)
        else:
            voters = nearest(embeddings, count, recipe.voters, skip=count)
        voted = label_probabilities(label_sets, voters, recipe.reranked)
        reranked = rerank(voted.names, reader.logits_of(embeddings[:count], voted.names))
        by_text = reader.by_name(embeddings[:count])
        votes = tally(reranked, by_text.scaled(np.array(LAST_RESORT)), keep=recipe.reranked + 5)
        return Verdict(
            lexicon,
            votes,
            votes,
            chance=lambda names: votes.weight_of(names).clip(0, 1),
            labels=np.array([*votes.names[:, 0], *(lexicon.index(entry.name) for entry in others)]),
            embeddings=embeddings,
            label_sets=label_sets,
            neighbours=nearest(embeddings, count, recipe.refinement_voters),
            answers=answers,
            candidates=candidates,
        )

    def _questions(self, rows: Ints, embeddings: Floats) -> list[str]:
        dataset, survey = self._task.dataset, self._task.survey
        described = attributes.describe(embeddings, embed_captions(self._bench, attributes.CAPTIONS))
        sure = {row: hint.name for row, hint in self._task.hints.items() if hint.score > SURE}
        questions = []
        for row, words in zip(rows.tolist(), described, strict=True):
            picture = survey.pictures[int(dataset.image_of[row])]
            others = [other for other in picture.rows.tolist() if other != row]
            known = {other: label for other in others if (label := dataset.labels[other] or sure.get(other))}
            boxes = survey.corners[[row, *known]] / [*picture.size, *picture.size]
            questions.append(context.box_question(boxes[0], words, boxes[1:], list(known.values())))
        return questions

    def _lexicon(self, proposals: list[str]) -> Lexicon:
        proposed = Lexicon([]).with_proposals(proposals, EVERYDAY)
        if self._task.names is None and not proposed:
            raise AdamError("The language model proposed no name for any box. Try another, with --llm.")
        return self._task.offered(proposed)


def _things(names: list[str]) -> list[str]:
    """An orange is both a colour and a thing."""
    return [
        name
        for name in names
        if not attributes.is_description(name) or shipped_lexicon().find(name) is not None
    ]
