"""Whether a name is right for a class, by the lexicon and the user's synonyms."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache

from adam_label.evaluation.synonyms import Synonym
from adam_label.method.lexicon import Entry, Lexicon
from adam_label.stages.captions import shipped_lexicon


class Grade(IntEnum):
    WRONG = 0
    NARROWER = 1
    SAME = 2


class Matcher:
    """It knows every class, so nothing that it holds may reach a run."""

    def __init__(self, classes: Iterable[str], synonyms: Sequence[Synonym] = ()) -> None:
        classes = list(classes)
        known = shipped_lexicon().with_classes(classes)
        new = (Entry.new(synonym.name) for synonym in synonyms if known.find(synonym.name) is None)
        self._lexicon = lexicon = Lexicon([*known.entries, *new])
        self._classes = set(lexicon.find_all(classes))
        self._accepted = {(index, index): Grade.SAME for index in self._classes}
        for label, name, narrower in sorted(synonyms, key=lambda synonym: synonym.narrower):
            pair = (lexicon.index(label), lexicon.index(name))
            self._accepted.setdefault(pair, Grade.NARROWER if narrower else Grade.SAME)
        labels = dict.fromkeys(synonym.label for synonym in synonyms)
        self.unused = [label for label in labels if lexicon.find(label) not in self._classes]
        self.unfamiliar = [
            label
            for label in classes
            if not shipped_lexicon().find_all([label])
            and shipped_lexicon().unknown([label])
            and lexicon.find(label) not in lexicon.find_all(labels)
        ]
        self.grade = cache(self._grade)

    def class_of(self, name: str, classes: Sequence[str]) -> str | None:
        """The one of these that the name is right for. Of several, the first that it fits best."""
        right = [label for label in classes if self.grade(label, name)]
        return max(right, key=lambda label: self.grade(label, name), default=None)

    def _grade(self, label: str, name: str) -> Grade:
        """A name belongs to the nearest class above it: if shark is a class, it is wrong for a fish."""
        wanted = self._lexicon.index(label)
        for steps, index in enumerate(self._upwards(name)):
            if grade := self._accepted.get((wanted, index)):
                return Grade.NARROWER if steps else grade
            if index in self._classes:
                break
        return Grade.WRONG

    def _upwards(self, name: str) -> Iterator[int]:
        """The name's entry, those that it is a kind of, and then the groups that are classes."""
        entry = None
        above: str | None = name
        while above is not None and (index := self._lexicon.find(above)) is not None:
            yield index
            entry = self._lexicon.entries[index]
            above = entry.parent
        groups = self._lexicon.find_all(reversed(entry.groups)) if entry else []
        yield from (index for index in groups if index in self._classes)
