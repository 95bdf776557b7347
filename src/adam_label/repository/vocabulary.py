"""Class ids that stay the same from run to run."""

from collections.abc import Iterable
from itertools import count

from adam_label.dataset import ClassId, Dataset
from adam_label.repository.store import Repository


def assign_class_ids(names: Iterable[str], dataset: Dataset, repository: Repository) -> dict[str, ClassId]:
    """Ids for the names that the dataset lacks: each one's earlier id, unless the dataset uses that."""
    repository.extend_vocabulary(dataset.classes)
    settled = repository.vocabulary()
    taken = {str(class_id) for class_id in dataset.taken_ids}
    numbers = [
        int(text) for text in {*taken, *(str(class_id) for _, class_id in settled)} if text.isdecimal()
    ]
    unused = count(max(numbers, default=0) + 1)
    # Tools sort ids, so a file must not mix text and numbers.
    as_text = any(isinstance(class_id, str) for class_id in dataset.taken_ids)

    missing = [name for name in dict.fromkeys(names) if name not in dataset.classes]
    wanted = set(missing)
    assigned: dict[str, ClassId] = {}
    for name, class_id in settled:
        fits = as_text or not isinstance(class_id, str)
        if name in wanted and name not in assigned and fits and str(class_id) not in taken:
            assigned[name] = class_id
            taken.add(str(class_id))
    assigned |= {name: next(unused) for name in missing if name not in assigned}
    repository.extend_vocabulary(assigned)
    return {name: str(class_id) if as_text else class_id for name, class_id in assigned.items()}
