"""ADAM names the objects in a detection dataset, with no training and no class list."""

from adam_label.dataset import Dataset, Guess, summarize
from adam_label.errors import AdamError, UsageError
from adam_label.evaluation.report import Report, evaluate
from adam_label.formats import from_images, read
from adam_label.labeler import Labeler
from adam_label.method.recipes import RECIPES, Recipe
from adam_label.method.windows import Look, Optics
from adam_label.models.detector import Detections, Detector
from adam_label.models.encoder import Encoder, View
from adam_label.models.language import LanguageModel
from adam_label.result import Result

__all__ = [
    "RECIPES",
    "AdamError",
    "Dataset",
    "Detections",
    "Detector",
    "Encoder",
    "Guess",
    "Labeler",
    "LanguageModel",
    "Look",
    "Optics",
    "Recipe",
    "Report",
    "Result",
    "UsageError",
    "View",
    "evaluate",
    "from_images",
    "read",
    "summarize",
]
