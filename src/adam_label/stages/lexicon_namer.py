"""The default recipe's vote: the lexicon's proposals, settled by labels, context and the other boxes."""

from collections import Counter
from itertools import chain

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, unit
from adam_label.method import context, level, prior
from adam_label.method.ballots import Ballots
from adam_label.method.calibrate import chance_right
from adam_label.method.class_means import class_sums
from adam_label.method.consensus import Standing, settle, share_out
from adam_label.repository.neighbours import nearest
from adam_label.stages import cues
from adam_label.stages.ask import ask
from adam_label.stages.hints import favour_hints
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.proposer import Proposer
from adam_label.stages.workbench import Workbench

MOST_QUESTIONS = 128  # Bounds the language model's cost, however many boxes and classes there are.


class LexiconNamer:
    def __init__(self, bench: Workbench, task: Task) -> None:
        self._recipe = bench.recipe
        self._task = task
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
        self._labelled = np.zeros(len(lexicon), bool)
        self._labelled[lexicon.find_all(filter(None, set(task.dataset.labels)))] = True
        self._expected = expected[~self._labelled[lexicon.family[expected[:, 1]]]]

    def propose_and_vote(self, pool: Pool) -> Verdict:
        recipe, reader, count = self._recipe, self._proposer.reader, len(pool.unnamed)
        lexicon = reader.lexicon
        pool = pool.keeping(lambda entry: lexicon.find(entry.name) is not None)
        embeddings, image_of = pool.embeddings, pool.image_of
        labels = np.array([lexicon.find(entry.name) for entry in pool.others], dtype=np.int64)
        labelled = Ballots(labels[:, None], np.array([entry.trust for entry in pool.others])[:, None])
        settled = np.bincount(labels, minlength=len(lexicon)) > 0

        detail = reader.by_name(embeddings[:count])
        chosen, specific = self._level(pool, detail, labels, settled)
        labelled = labelled.renamed(chosen.classes)
        novelty = prior.novelty(Standing(chosen.applied(detail), labelled), image_of)

        # What all the dataset's boxes share, such as its light or its camera, is no likeness.
        centred = unit(embeddings - embeddings.mean(axis=0))
        most = max(recipe.voters, recipe.refinement_voters)
        neighbours = nearest(centred, count, most).discounted(image_of)
        voters = neighbours.first(recipe.voters)

        alone = reader.by_class(embeddings[:count], chosen)
        beliefs, labelled = self._proposer.propose(pool, alone, labelled, chosen, voters)
        beliefs = context.favour_expected(
            beliefs, lexicon.family, image_of[:count], self._expected, recipe.context_bonus
        )
        beliefs = favour_hints(beliefs, lexicon, pool.unnamed, self._task.hints)
        heard = [
            *cues.from_neighbours(voters),
            *(cues.from_priors(image_of) if recipe.priors else ()),
            *(cues.from_class_means(centred) if recipe.class_means else ()),
            *(cues.from_layout(self._task, pool, lexicon, chosen.classes) if recipe.layout else ()),
        ]
        weighed = list(cues.weighed(heard, novelty, specific))
        family = chosen.classes if specific else lexicon.family
        votes = settle(beliefs.folded(family), labelled.renamed(family), weighed)

        names = self._class_names(votes, alone.renamed(family), embeddings, settled)
        by_neighbours = weighed[:1]
        votes = share_out(votes, beliefs, labelled, family, by_neighbours).folded(names)
        labels = np.hstack([votes.names[:, 0], names[chosen.classes[labels]]])
        return Verdict(
            lexicon,
            votes,
            detail,
            chance=lambda given: chance_right(votes.weight_of(given), novelty, specific),
            labels=labels,
            embeddings=embeddings,
            label_sets=labels[:, None],
            neighbours=neighbours.first(recipe.refinement_voters),
            answers=self._answers,
            specific=specific,
        )

    def _level(self, pool: Pool, detail: Ballots, labels: Ints, settled: Bools) -> tuple[level.Level, bool]:
        """How finely to name, and whether that is by kind."""
        reader, wanted = self._proposer.reader, self._recipe.level
        by_kind = level.specific(reader.lexicon, self._labelled)
        if wanted == "specific" or (wanted == "auto" and level.is_catalogue(by_kind.applied(detail))):
            return by_kind, True
        theirs = np.flatnonzero([entry.source == "label" for entry in pool.others])
        seen = reader.by_name(pool.embeddings[len(pool.unnamed) + theirs])
        shares = level.labelled_shares(reader.lexicon, seen, labels[theirs])
        return level.everyday(reader.lexicon, detail, pool.image_of, settled, shares), False

    def _class_names(self, votes: Ballots, alone: Ballots, embeddings: Floats, settled: Bools) -> Ints:
        """Each large class is named once, from its clearest boxes, unless labels or earlier runs named it."""
        reader = self._proposer.reader
        best = votes.names[:, :1]
        classes, sums = class_sums(Ballots(best, alone.weights_of(best) ** 2), embeddings)
        large = np.bincount(best[:, 0])[classes] >= level.FEWEST_BOXES
        fits = chain.from_iterable(reader.fits(unit(sums[large])))
        return level.class_names(reader.lexicon, classes[large], fits, settled)


def _known_beside_unnamed(task: Task) -> list[tuple[int, str]]:
    """Each image and label in it, for the images that hold an unnamed box."""
    pairs = list(zip(task.dataset.image_of.tolist(), task.dataset.labels, strict=True))
    open_images = {image for image, label in pairs if label is None} & task.survey.pictures.keys()
    return list(dict.fromkeys((image, label) for image, label in pairs if image in open_images and label))
