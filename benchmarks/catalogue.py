"""A set with hundreds of classes and a box or two of each, and its figures: catalogue.py SUITE STAMPS WORK

STAMPS holds Tux Paint's stamps, as in Debian's package `tuxpaint-stamps-default`. Each photograph listed in
catalogue.txt is pasted on a blurred scene. The lexicon says which names are narrower than a class.
"""

import random
import sys
from pathlib import Path

from harness import Task, adam_label, forget_boxes, write_set
from PIL import Image, ImageFilter

from adam_label.stages.captions import shipped_lexicon

SIZE = (400, 320)
LONG_SIDES = (120, 260)
BLUR = 30


def kinds_of(names: list[str]) -> list[str]:
    found = set(names)
    for entry in shipped_lexicon().entries:
        if entry.parent in found:
            found.add(entry.name)
    return sorted(found - set(names))


def paste(stamp: Path, scene: Path, chance: random.Random) -> tuple[Image.Image, list[int]]:
    cutout = Image.open(stamp).convert("RGBA")
    cutout = cutout.crop(cutout.getbbox())
    scale = chance.uniform(*LONG_SIDES) / max(cutout.size)
    cutout = cutout.resize([max(8, round(side * scale)) for side in cutout.size], Image.Resampling.LANCZOS)
    picture = Image.open(scene).convert("RGB").resize(SIZE).filter(ImageFilter.GaussianBlur(BLUR))
    corner = [chance.randint(5, room - 5 - side) for room, side in zip(SIZE, cutout.size, strict=True)]
    picture.paste(cutout, tuple(corner), cutout)
    return picture, [*corner, *cutout.size]


def build(stamps: Path, scenes: list[Path], folder: Path) -> None:
    photos = [path for path in sorted(stamps.rglob("*.png")) if not {"cartoon", "symbols"} & {*path.parts}]
    files = {path.stem: path for path in reversed(photos)}
    lexicon, chance = shipped_lexicon(), random.Random(0)
    made, accepted = [], {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()[1:]:
        stem, listed = line.split(": ")
        names = listed.split(", ")
        ours = [lexicon.names[entry] for entry in lexicon.find_all(names)]
        accepted.setdefault(names[0], {"same": names + ours, "narrower": kinds_of(ours)})
        picture, box = paste(files[stem], chance.choice(scenes), chance)
        made.append((picture, [(box, names[0])]))
    write_set(folder, made, accepted)


def main(suite: Path, stamps: Path, work: Path) -> None:
    folder, out, recipe = work.absolute() / "catalogue", work / "catalogue.json", work / "recipe.toml"
    build(stamps, sorted((suite / "data/voc/images").iterdir()), folder)
    task = Task.pose(suite, str(folder), "blind", work)
    for level in ("auto", "everyday"):
        forget_boxes(Path(f"{out}.adam"))
        recipe.write_text(f'level = "{level}"', encoding="utf-8")
        adam_label(task.annotations, "--out", out, "--recipe", recipe)
        print(level, {name: value for name, value in task.score(out).items() if name != "per_class"})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
