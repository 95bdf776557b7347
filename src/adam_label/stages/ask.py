"""Asking the language model. A question that the repository has the answer to is never asked again."""

from collections.abc import Iterable

from adam_label.dataset import is_placeholder
from adam_label.models.language import clean_names
from adam_label.repository.store import key_of
from adam_label.stages.workbench import Workbench, release

# Stored together, so that a resumed run asks in the same batches, and rounds alike, as an unbroken one.
QUESTIONS_AT_ONCE = 16


def ask(bench: Workbench, questions: Iterable[str]) -> dict[str, list[str]]:
    """The names in the answer to each question."""
    count = bench.recipe.answer_length
    identity = bench.llm.identity
    keys = {question: key_of(identity, count, question) for question in questions}
    if unasked := [question for question, key in keys.items() if bench.repository.answer(key) is None]:
        release(bench.encoder)
        numbered = enumerate(unasked)
        for index, _ in bench.progress(numbered, description="Asking for context", total=len(unasked)):
            if index % QUESTIONS_AT_ONCE == 0:
                batch = unasked[index : index + QUESTIONS_AT_ONCE]
                answers = zip(batch, bench.llm.list_names(batch, count), strict=True)
                bench.repository.add_answers(
                    (keys[text], text, clean_names(names, count)) for text, names in answers
                )
        release(bench.llm)
    # A box named "object" would read as unnamed.
    return {
        question: [name for name in bench.repository.answer(key) or [] if not is_placeholder(name)]
        for question, key in keys.items()
    }
