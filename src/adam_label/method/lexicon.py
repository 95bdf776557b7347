"""The names that a run may give, and the phrases by which the encoder knows each."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from adam_label.arrays import Bools, Floats, Ints
from adam_label.method.ballots import NO_NAME

EVERYDAY, RARE = 1, 3
TIER_PENALTIES = np.array([0.0, 0.0, 2.0, 3.5])  # In logits, by tier
CAPTION = "a photo of a {}."
INDENT = 2
LINE = re.compile(
    r"(?P<name>[^(=~]+?)(?: \((?P<sense>[^)]+)\))? (?P<tier>[123])"
    r"(?: = (?P<synonyms>[^~]+))?(?: ~ (?P<looks>.+))?"
)
PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))


@dataclass(frozen=True)
class Entry:
    name: str
    tier: int = EVERYDAY
    parent: str | None = None  # The name that this is a kind of
    groups: tuple[str, ...] = ()  # Broader words that are never given, such as "animal"
    synonyms: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()  # What the encoder reads

    @classmethod
    def new(cls, name: str, tier: int = EVERYDAY) -> Self:
        return cls(name, tier, phrases=(phrase_of(name),))


def parse(text: str) -> list[Entry]:
    """The entries of one lexicon file. docs/lexicon.md has the format."""
    entries = []
    above: list[Entry | str] = []
    for number, line in enumerate(text.splitlines(), 1):
        content = line.partition("#")[0].strip()
        if not content:
            continue
        del above[(len(line) - len(line.lstrip())) // INDENT :]
        if content.endswith(":"):
            above.append(content[:-1])
            continue
        if not (match := LINE.fullmatch(content)):
            raise ValueError(
                f"line {number} of a lexicon file is not `name tier = synonyms ~ looks`: {content}"
            )
        synonyms, looks = (
            tuple(match[key].split(", ")) if match[key] else () for key in ("synonyms", "looks")
        )
        main = f"{match['name']}, a {match['sense']}" if match["sense"] else match["name"]
        parent = above[-1].name if above and isinstance(above[-1], Entry) else None
        groups = tuple(word for word in above if isinstance(word, str))
        entries.append(
            Entry(match["name"], int(match["tier"]), parent, groups, synonyms, (main, *synonyms, *looks))
        )
        above.append(entries[-1])
    return entries


def phrase_of(name: str) -> str:
    """A name as the encoder was trained to read it. Two names with one phrase are one class."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def spellings(name: str) -> list[str]:
    """Keys to look a name up by, the closest first: no case, spaces or hyphens, then singular or plural."""
    key = re.sub(r"[ '-]", "", phrase_of(name))
    singulars = [key.removesuffix(end) + stem for end, stem in PLURAL_ENDINGS if key.endswith(end)]
    return [key, *singulars, f"{key}s"]


class Lexicon:
    """Entries by index. A parent comes before its kinds."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = tuple(entries)
        self.names = [entry.name for entry in self.entries]

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, name: str) -> int | None:
        """The entry that has this name or synonym, however it is spelled."""
        if (exact := self._by_phrase.get(phrase_of(name))) is not None:
            return exact
        return next((self._by_key[key] for key in spellings(name) if key in self._by_key), None)

    def find_all(self, names: Iterable[str]) -> list[int]:
        """The entries of those that have one, once each."""
        return list(dict.fromkeys(index for name in names if (index := self.find(name)) is not None))

    def index(self, name: str) -> int:
        """As `find`, with `NO_NAME` for a name that has no entry."""
        return NO_NAME if (index := self.find(name)) is None else index

    @cached_property
    def tiers(self) -> Ints:
        return np.array([entry.tier for entry in self.entries])

    @cached_property
    def rarity(self) -> Floats:
        """[entries] what each pays for its tier, in logits. A kind is at least as rare as its family."""
        return np.asarray(TIER_PENALTIES[np.maximum(self.tiers, self.tiers[self.family])])

    @cached_property
    def parents(self) -> Ints:
        """[entries] the name that each is a kind of, or `NO_NAME`."""
        return np.array([self._by_phrase[phrase_of(e.parent)] if e.parent else NO_NAME for e in self.entries])

    @cached_property
    def compounds(self) -> Bools:
        """[entries] those that hold their family's name, as "wine bottle" does."""
        # By what the encoder reads, which a user's spelling of a class leaves as it is.
        words = [entry.phrases[0].partition(",")[0] for entry in self.entries]
        return np.array([words[i] in word for word, i in zip(words, self.family, strict=True)])

    @cached_property
    def family(self) -> Ints:
        """[entries] the everyday name that each folds into, which may be itself."""
        family = np.arange(len(self))
        for index in np.flatnonzero((self.parents != NO_NAME) & (self.tiers > EVERYDAY)):
            family[index] = family[self.parents[index]]
        return family

    @cached_property
    def captions(self) -> list[str]:
        """Every entry's phrases, entry after entry."""
        return [CAPTION.format(phrase) for entry in self.entries for phrase in entry.phrases]

    @cached_property
    def caption_counts(self) -> Ints:
        return np.array([len(entry.phrases) for entry in self.entries])

    def with_classes(self, classes: Iterable[str]) -> "Lexicon":
        """With each of a user's classes as an everyday name, spelled their way. The first spelling wins."""
        classes = _distinct(classes)
        claimed = self._claim(classes)
        renamed = {self.names[index]: name for index, name in claimed.items()}
        entries = [replace(e, parent=renamed[e.parent]) if e.parent in renamed else e for e in self.entries]
        for index, name in claimed.items():
            entry = entries[index]
            # The bare word too, since their "mouse" or "crane" need not be ours.
            phrases = tuple(dict.fromkeys([*entry.phrases, entry.name]))
            entries[index] = replace(
                entry, name=name, tier=EVERYDAY, synonyms=(entry.name, *entry.synonyms), phrases=phrases
            )
        taken = set(claimed.values())
        return Lexicon([*entries, *(Entry.new(name) for name in classes if name not in taken)])

    def only(self, names: Iterable[str]) -> "Lexicon":
        """Just these names, each read by its own phrases and those of its better-known unlisted kinds."""
        names = _distinct(names)
        full = self.with_classes(names)
        phrases: dict[str, list[str]] = {name: [] for name in names}
        owners: dict[str | None, str] = {}
        for entry in full.entries:
            if owner := (entry.name if entry.name in phrases else owners.get(entry.parent)):
                owners[entry.name] = owner
                phrases[owner] += entry.phrases if entry.tier < RARE else ()
        listed = (entry for entry in full.entries if entry.name in phrases)
        return Lexicon(replace(entry, parent=None, phrases=tuple(phrases[entry.name])) for entry in listed)

    def open_ended(self, names: Iterable[str]) -> "Lexicon":
        """As `only`, then everything that is no kind of those names, a tier rarer than it is.

        The members of a listed group, such as "animal", become its kinds.
        """
        listed = self.only(names)
        covered, others = set(listed.names), []
        for entry in self.with_classes(listed.names).entries:
            if entry.name in covered or entry.parent in covered:
                covered.add(entry.name)
            else:
                groups = [listed.names[index] for index in listed.find_all(reversed(entry.groups))]
                parent = entry.parent or next(iter(groups), None)
                others.append(replace(entry, tier=min(entry.tier + 1, RARE), parent=parent))
        return Lexicon([*listed.entries, *others])

    def with_proposals(self, proposals: Iterable[str], tier: int = RARE) -> "Lexicon":
        """With those of the names that are new, and not too broad to give."""
        return Lexicon([*self.entries, *(Entry.new(name, tier) for name in self.unknown(proposals))])

    def unknown(self, names: Iterable[str]) -> list[str]:
        """Those that no entry or group has, once each."""
        groups = {group for entry in self.entries for group in entry.groups}
        seen = {spellings(group)[0] for group in groups}
        new = []
        for name in dict.fromkeys(names):
            if self.find(name) is None and seen.isdisjoint(keys := spellings(name)):
                seen.update(keys)
                new.append(name)
        return new

    def _claim(self, classes: Sequence[str]) -> dict[int, str]:
        """The class that takes over each entry. Of "couch" and "sofa", the entry's own name goes first."""
        claimed: dict[int, str] = {}
        for name in sorted(classes, key=lambda name: phrase_of(name) not in self._by_phrase):
            if (index := self.find(name)) is not None:
                claimed.setdefault(index, name)
        return claimed

    @cached_property
    def _by_phrase(self) -> dict[str, int]:
        return {phrase_of(name): index for index, name in enumerate(self.names)}

    @cached_property
    def _by_key(self) -> dict[str, int]:
        synonyms = {spellings(word)[0]: i for i, entry in enumerate(self.entries) for word in entry.synonyms}
        return synonyms | {spellings(name)[0]: index for index, name in enumerate(self.names)}


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(phrase_of(name), name)
    return list(first.values())
