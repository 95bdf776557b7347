"""Deciding which regions are objects, now that they have names."""

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.stages.naming import Pool, Task, Verdict


def box_scores(task: Task, pool: Pool, verdict: Verdict, labels: Ints) -> Floats:
    return np.array([task.dataset.found.get(r, 1.0) for r in pool.unnamed.tolist()])
