"""The default recipe's proposals and vote: the lexicon, then context, priors and neighbours."""

from collections import Counter

import numpy as np

from adam_label.arrays import Ints, unit
from adam_label.method import context, evidence
from adam_label.method.ballots import Ballots, tally
from adam_label.method.match import Reader
from adam_label.method.prior import apply_priors
from adam_label.method.vote import pulled_together, with_neighbours
from adam_label.repository.neighbours import nearest
from adam_label.stages.ask import ask
from adam_label.stages.captions import embed_captions, shipped_lexicon
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.see import blank_embedding
from adam_label.stages.workbench import Workbench

# These bound the language model's cost, however many boxes and classes there are.
MOST_QUESTIONS = 128
MOST_PROPOSALS = 64


class LexiconNamer:
    def __init__(self, bench: Workbench, task: Task) -> None:
        self._recipe = bench.recipe
        known = _known_beside_unnamed(task) if bench.recipe.context_bonus else []
        classes = [label for label, _ in Counter(label for _, label in known).most_common(MOST_QUESTIONS)]
        self._answers = ask(bench, map(context.label_question, classes)) if classes else {}

        lexicon = task.vocabulary(shipped_lexicon())
        if task.names is None:
            proposed = Counter(name for names in self._answers.values() for name in names)
            proposals = lexicon.unknown(name for name, _ in proposed.most_common())[:MOST_PROPOSALS]
            lexicon = lexicon.with_proposals([*(entry.name for entry in task.remembered), *proposals])
        self._reader = Reader(lexicon, embed_captions(bench, lexicon.captions), bench.encoder.logit_scale)
        self._familiar = np.array([shipped_lexicon().find(name) is not None for name in lexicon.names])
        self._blank = blank_embedding(bench)

        seen_with = {
            label: lexicon.find_all(self._answers[context.label_question(label)]) for label in classes
        }
        pairs = [(image, name) for image, label in known for name in seen_with.get(label, ())]
        expected = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        # For a class that has labels, those say more than a language model can.
        labelled = lexicon.family[lexicon.find_all(filter(None, set(task.dataset.labels)))]
        self._expected = expected[~np.isin(lexicon.family[expected[:, 1]], labelled)]

    def propose_and_vote(self, pool: Pool) -> Verdict:
        recipe, lexicon, count = self._recipe, self._reader.lexicon, len(pool.unnamed)
        family = lexicon.family
        pool = pool.keeping(lambda entry: lexicon.find(entry.name) is not None)
        embeddings = pool.embeddings
        labels = np.array([lexicon.find(entry.name) for entry in pool.others], dtype=np.int64)

        # What all the dataset's boxes share, such as its light or its camera, is no likeness.
        most = max(recipe.voters, recipe.refinement_voters)
        neighbours = nearest(unit(embeddings - embeddings.mean(axis=0)), len(embeddings), most)
        neighbours = neighbours.discounted(pool.image_of)
        voters = neighbours.first(recipe.voters)
        beliefs = self._reader.beliefs(pulled_together(embeddings, voters, count), self._blank)
        examples = evidence.Examples(beliefs[count:], labels, np.array([e.trust for e in pool.others]))
        proposals, labelled = self._propose(beliefs[:count], examples, pool.image_of)

        detail = with_neighbours(proposals, labelled, voters)
        votes = tally(detail.renamed(family), keep=detail.names.shape[1])
        families = np.hstack([votes.names[:, 0], family[labels]])
        return Verdict(
            lexicon,
            votes,
            detail,
            alone=self._reader.beliefs(embeddings[:count], self._blank).renamed(family),
            settled=np.bincount(labels, minlength=len(lexicon)) > 0,
            labels=families,
            embeddings=embeddings,
            label_sets=families[:, None],
            neighbours=neighbours.first(recipe.refinement_voters).of(count),
            answers=self._answers,
        )

    def _propose(
        self, beliefs: Ballots, examples: evidence.Examples, image_of: Ints
    ) -> tuple[Ballots, Ballots]:
        """The unnamed boxes' ballots, and the labelled boxes'."""
        family = self._reader.lexicon.family
        labelled = Ballots(examples.labels[:, None], examples.trust[:, None])
        if len(examples.labels):
            goes_on = evidence.continuation(beliefs, examples, family)[family]
            beliefs = evidence.translate(beliefs, examples, family, self._familiar)
            beliefs = beliefs.scaled(goes_on[beliefs.names]).normalised()
            labelled = labelled.scaled(goes_on[labelled.names])
        own_images, bonus = image_of[: len(beliefs.names)], self._recipe.context_bonus
        beliefs = context.favour_expected(beliefs, family, own_images, self._expected, bonus)
        if self._recipe.priors:
            beliefs = apply_priors(beliefs, labelled, family, image_of)
        return beliefs, labelled


def _known_beside_unnamed(task: Task) -> list[tuple[int, str]]:
    """Each image and label in it, for the images that hold an unnamed box."""
    pairs = list(zip(task.dataset.image_of.tolist(), task.dataset.labels, strict=True))
    open_images = {image for image, label in pairs if label is None} & task.survey.pictures.keys()
    return list(dict.fromkeys((image, label) for image, label in pairs if image in open_images and label))
