"""Writing names and found boxes into a COCO document, and the marks that tell them from a person's."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from adam_label.arrays import Floats, Ints
from adam_label.dataset import BOX_DECIMALS, ClassId, Guess, is_placeholder
from adam_label.formats.records import Record, unused_ids

MARK = "adam"
NAMED = "named"
FOUND = "found"
UNKNOWN = "unknown"
OWN_FIELDS = ("score", "candidates", MARK)


def mark_of(record: Record) -> Record | None:
    """What ADAM noted on a box that it named or found, or on a category that it appended."""
    mark = record.get(MARK)
    return mark if isinstance(mark, dict) and mark.get("source") in (NAMED, FOUND) else None


def is_found(annotation: Record) -> bool:
    return (mark_of(annotation) or {}).get("source") == FOUND


@dataclass(frozen=True)
class CocoDocument:
    """The JSON as it was parsed. A box's row is its place in `annotations`."""

    content: Record = field(repr=False)
    classes: Mapping[str, ClassId]
    path: Path | None
    # Escape other scripts if the source did: pycocotools reads in the locale's encoding.
    ascii_only: bool = True
    format: str = "coco"
    # ADAM made the list of images, so it may leave out those that it could not search.
    own_image_list: bool = False
    unsearched: frozenset[int] = frozenset()

    def with_found(
        self, image_of: Ints, boxes: Floats, chances: Floats, unsearched: Collection[int]
    ) -> "CocoDocument":
        existing = self.content.get("annotations") or []
        ids = unused_ids([annotation.get("id") for annotation in existing])
        # Trainers that read masks expect the key on every annotation.
        shape: Record = {"segmentation": []} if any("segmentation" in each for each in existing) else {}
        found = [
            {
                "id": next(ids),
                "image_id": self.content["images"][image]["id"],
                "bbox": box,
                "area": round(box[2] * box[3], 2 * BOX_DECIMALS),
                "iscrowd": 0,
                **shape,
                MARK: {"source": FOUND, "box_score": chance},
            }
            for image, box, chance in zip(image_of.tolist(), boxes.tolist(), chances.tolist(), strict=True)
        ]
        return replace(
            self,
            content={**self.content, "annotations": [*existing, *found]},
            unsearched=self.unsearched.union(unsearched),
        )

    def render(
        self, guesses: Mapping[int, Guess], new_classes: Mapping[str, ClassId], unnamed: Collection[int] = ()
    ) -> bytes:
        content = dict(self.content)
        appended = [_category(*new) for new in new_classes.items() if new[0] not in self.classes]
        if guesses or unnamed:
            ids = {**new_classes, **self.classes}
            names = {str(id_): name for name, id_ in self.classes.items()}
            annotations = content["annotations"] = list(content["annotations"])
            categories = content.get("categories") or []
            unknown, *further = [
                each["id"] for each in categories if is_placeholder(str(each.get("name") or ""))
            ] or [None]
            if unknown is None and any(is_found(annotations[row]) for row in unnamed):
                # pycocotools loads no file in which a box lacks a category.
                unknown = next(unused_ids([each["id"] for each in (*categories, *appended)]))
                appended.append(_category(UNKNOWN, unknown))
            for row, guess in guesses.items():
                id_ = annotations[row].get("category_id")
                before = {"class": names.get(str(id_)), "category_id": id_ if id_ in further else None}
                annotations[row] = _named(annotations[row], guess, ids[guess.name], before)
            for row in unnamed:
                annotations[row] = _without_guess(annotations[row], self.classes, unknown)
        if self.own_image_list:
            content["images"] = self._searched_images()
        if appended:
            content["categories"] = [*(content.get("categories") or []), *appended]
        # Half a surrogate pair is valid JSON but not UTF-8; `backslashreplace` gives it back its escape.
        return f"{json.dumps(content, ensure_ascii=self.ascii_only)}\n".encode(errors="backslashreplace")

    def _searched_images(self) -> list[Record]:
        """An image listed with no boxes says that it holds nothing, and trainers would try to open it."""
        with_boxes = {annotation["image_id"] for annotation in self.content["annotations"]}
        return [
            image
            for index, image in enumerate(self.content["images"])
            if index not in self.unsearched or image["id"] in with_boxes
        ]


def _category(name: str, id_: ClassId) -> Record:
    # pycocotools needs a supercategory on every category to filter by it.
    return {"id": id_, "name": name, "supercategory": "", MARK: {"source": NAMED}}


def _without_guess(annotation: Record, classes: Mapping[str, ClassId], unknown: ClassId | None) -> Record:
    """With the fields that it came with, in its old class or else the `unknown` one."""
    if (mark := mark_of(annotation)) is None:
        return annotation
    restored = {key: value for key, value in annotation.items() if key not in OWN_FIELDS}
    restored |= {key: mark[f"input_{key}"] for key in OWN_FIELDS if f"input_{key}" in mark}
    restored["category_id"] = classes.get(
        str(mark.get("input_class")), mark.get("input_category_id", unknown)
    )
    if restored["category_id"] is None:
        del restored["category_id"]
    if is_found(annotation):
        restored[MARK] = {key: value for key, value in mark.items() if key != "name"}
    return restored


def _named(annotation: Record, guess: Guess, category_id: ClassId, before: Record) -> Record:
    # Where there is an earlier mark, these fields are ADAM's own, and the mark already holds the input's.
    earlier = mark_of(annotation)
    mark = {"source": NAMED, "name": guess.name, **(earlier or {})} | {"name": guess.name}
    if earlier is None:
        replaced = {key: annotation.get(key) for key in OWN_FIELDS} | before
        mark |= {f"input_{key}": value for key, value in replaced.items() if value is not None}
    return {
        **{key: value for key, value in annotation.items() if key != MARK},
        "category_id": category_id,
        "score": float(guess.score),
        "candidates": list(guess.candidates),
        MARK: mark,
    }
