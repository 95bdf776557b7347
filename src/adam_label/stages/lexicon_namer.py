"""The default recipe's vote: the lexicon's proposals, then context, priors and neighbours."""

from collections import Counter

import numpy as np

from adam_label.arrays import unit
from adam_label.method import context
from adam_label.method.ballots import Ballots
from adam_label.method.prior import apply_priors
from adam_label.method.vote import pulled_together, with_neighbours
from adam_label.repository.neighbours import nearest
from adam_label.stages.ask import ask
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.proposer import Proposer
from adam_label.stages.workbench import Workbench

MOST_QUESTIONS = 128  # Bounds the language model's cost, however many boxes and classes there are.


class LexiconNamer:
    def __init__(self, bench: Workbench, task: Task) -> None:
        self._recipe = bench.recipe
        known = _known_beside_unnamed(task) if bench.recipe.context_bonus else []
        classes = [label for label, _ in Counter(label for _, label in known).most_common(MOST_QUESTIONS)]
        self._answers = ask(bench, map(context.label_question, classes)) if classes else {}

        self._proposer = Proposer(bench, task, self._answers.values())
        lexicon = self._proposer.lexicon
        seen_with = {
            label: lexicon.find_all(self._answers[context.label_question(label)]) for label in classes
        }
        pairs = [(image, name) for image, label in known for name in seen_with.get(label, ())]
        expected = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        # For a class that has labels, those say more than a language model can.
        labelled = lexicon.family[lexicon.find_all(filter(None, set(task.dataset.labels)))]
        self._expected = expected[~np.isin(lexicon.family[expected[:, 1]], labelled)]

    def propose_and_vote(self, pool: Pool) -> Verdict:
        recipe, lexicon, count = self._recipe, self._proposer.lexicon, len(pool.unnamed)
        family = lexicon.family
        pool = pool.keeping(lambda entry: lexicon.find(entry.name) is not None)
        embeddings = pool.embeddings
        labels = np.array([lexicon.find(entry.name) for entry in pool.others], dtype=np.int64)

        # What all the dataset's boxes share, such as its light or its camera, is no likeness.
        most = max(recipe.voters, recipe.refinement_voters)
        neighbours = nearest(unit(embeddings - embeddings.mean(axis=0)), len(embeddings), most)
        neighbours = neighbours.discounted(pool.image_of)
        voters = neighbours.first(recipe.voters)

        labelled = Ballots(labels[:, None], np.array([entry.trust for entry in pool.others])[:, None])
        beliefs, labelled = self._proposer.propose(pulled_together(embeddings, voters, count), labelled)
        beliefs = context.favour_expected(
            beliefs, family, pool.image_of[:count], self._expected, recipe.context_bonus
        )
        if recipe.priors:
            beliefs = apply_priors(beliefs, labelled, family, pool.image_of)

        detail = with_neighbours(beliefs, labelled, voters)
        votes = detail.folded(family)
        families = np.hstack([votes.names[:, 0], family[labels]])
        return Verdict(
            lexicon,
            votes,
            detail,
            alone=lambda: self._proposer.beliefs(embeddings[:count]).renamed(family),
            settled=np.bincount(labels, minlength=len(lexicon)) > 0,
            labels=families,
            embeddings=embeddings,
            label_sets=families[:, None],
            neighbours=neighbours.first(recipe.refinement_voters).of(count),
            answers=self._answers,
        )


def _known_beside_unnamed(task: Task) -> list[tuple[int, str]]:
    """Each image and label in it, for the images that hold an unnamed box."""
    pairs = list(zip(task.dataset.image_of.tolist(), task.dataset.labels, strict=True))
    open_images = {image for image, label in pairs if label is None} & task.survey.pictures.keys()
    return list(dict.fromkeys((image, label) for image, label in pairs if image in open_images and label))
