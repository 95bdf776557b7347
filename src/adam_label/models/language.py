"""What ADAM asks of a language model: short lists of object names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Protocol

# Room for "personal flotation device" or "cup of hot chocolate", but not for a description.
MAX_NAME_WORDS = 4
MAX_NAME_LENGTH = 40
# Hundreds of names. What lies beyond is a model that failed to stop.
MAX_ANSWER_LENGTH = 10_000
# Persian and Indic spelling needs the two zero-width joiners, and Japanese the middle dot.
NAME_PUNCTUATION = " -'&\u200c\u200d\u30fb"
# Words that give away a sentence, a refusal, or the tail of a list.
NEVER_IN_A_NAME = frozenset(
    {"i", "i'm", "it", "it's", "you", "they", "this", "these", "there", "here", "is", "are", "be", "could"}
    | {"cannot", "can't", "sorry", "sure", "none", "etc", "also", "objects"}
)

SEPARATOR = re.compile(r"[,;\r\n\u3001\u060c]| (?:and|or) (?=(?:an?|the) )")  # With CJK and Arabic commas.
ASIDE = re.compile(r"\([^()\n]*\)")
MARKUP = re.compile(r'[*`#"\[\]\u201c\u201d]')
LEAD_IN = re.compile(
    r"^(?:[-+\u2022] ?|\d+[.):] ?(?!\d))?'?"  # A bullet or a number.
    r"(?:(?:and|or|possibly|probably|maybe|perhaps|an?|the|some|other)(?: |$))*"
    r"(?:(?:pair|couple|trio|group|herd|bunch|set|piece) of )?"
)
EXPLANATION = re.compile(r"[:(\u2013\u2014]| - |\. | (?:which|that|because|such as) ")


class LanguageModel(Protocol):
    """Answers questions with lists of object names."""

    @property
    def identity(self) -> str:
        """All that decides an answer but the question. Stored answers are keyed by it."""
        ...

    def list_names(self, questions: Sequence[str], count: int) -> list[list[str]]:
        """Up to `count` names for each question, the likeliest first."""
        ...


def clean_names(answer: str | Iterable[str], count: int) -> list[str]:
    """The first `count` distinct names in a model's answer, which is a written list or its items."""
    text = answer if isinstance(answer, str) else "\n".join(answer)
    # NFKC turns full-width commas, colons and brackets into the ones that the patterns know.
    text = unicodedata.normalize("NFKC", text[:MAX_ANSWER_LENGTH]).lower().replace("\u2019", "'")
    items = SEPARATOR.split(ASIDE.sub("", text))
    names = (_without_wrapping(item) for item in items)
    return list(dict.fromkeys(filter(_is_name, names)))[:count]


def _without_wrapping(item: str) -> str:
    item = " ".join(MARKUP.sub("", item).replace("_", " ").split())
    if item.endswith(":"):  # A heading, such as "My answer:".
        return ""
    item = EXPLANATION.split(LEAD_IN.sub("", item))[0]
    return item.strip(" '.!?\u2026\u3002\u0964")


def _is_name(phrase: str) -> bool:
    words = phrase.split()
    return (
        len(phrase) <= MAX_NAME_LENGTH
        and len(words) <= MAX_NAME_WORDS
        and NEVER_IN_A_NAME.isdisjoint(words)
        and any(letter.isalpha() for letter in phrase)
        and all(unicodedata.category(sign)[0] in "LMN" or sign in NAME_PUNCTUATION for sign in phrase)
    )
