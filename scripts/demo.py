"""Name the boxes on a few sample photos, then find the objects from scratch, and draw both: demo.py FOLDER"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont
from sample_photos import write_photos, write_sample

HEIGHT = 400
PER_ROW = 3
GAP = 6
COLOURS = ("#ffd60a", "#4cc9f0", "#80ed99", "#ff9ecd", "#ffb067")
MOST_CAPTIONS = 6  # In one photo. The other boxes are told by their colour.


def draw_photo(path: Path, boxes: list[dict[str, Any]], names: dict[int, str]) -> Image.Image:
    with Image.open(path) as photo:
        scale = HEIGHT / photo.height
        picture = photo.convert("RGB").resize((round(photo.width * scale), HEIGHT))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    boxes = sorted(boxes, key=lambda box: -box["score"])
    corners = [
        [scale * v for v in (x, y, x + width, y + height)]
        for x, y, width, height in (b["bbox"] for b in boxes)
    ]
    classes = list(dict.fromkeys(box["category_id"] for box in boxes))
    colours = [COLOURS[classes.index(box["category_id"]) % len(COLOURS)] for box in boxes]
    for outline, colour in zip(corners, colours, strict=True):
        draw.rectangle(outline, outline=colour, width=2)
    for box, (left, top, _, bottom), colour in zip(boxes[:MOST_CAPTIONS], corners, colours, strict=False):
        text = f" {names[box['category_id']]} {box['score']:.2f} "
        width = draw.textlength(text, font)
        left, top = (
            min(left, picture.width - width),
            top - 20 if top >= 20 else (top if left else bottom - 20),
        )
        draw.rectangle((left, top, left + width, top + 20), fill=colour)
        draw.text((left, top), text, "black", font)
    return picture


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    row = Image.new("RGB", (sum(picture.width + GAP for picture in pictures) - GAP, HEIGHT), "white")
    left = 0
    for picture in pictures:
        row.paste(picture, (left, 0))
        left += picture.width + GAP
    return row


def label_and_draw(dataset: Path, photos: Path, out: Path) -> None:
    command = [sys.executable, "-m", "adam_label", "label", dataset, "--out", out, "--overwrite"]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)
    result = json.loads(out.read_bytes())
    names = {category["id"]: category["name"] for category in result["categories"]}
    pictures = [
        draw_photo(
            photos / image["file_name"],
            [b for b in result["annotations"] if b["image_id"] == image["id"]],
            names,
        )
        for image in result["images"]
    ]
    rows = [side_by_side(pictures[start : start + PER_ROW]) for start in range(0, len(pictures), PER_ROW)]
    width = min(row.width for row in rows)
    rows = [row.resize((width, round(HEIGHT * width / row.width))) for row in rows]
    sheet = Image.new("RGB", (width, sum(row.height + GAP for row in rows) - GAP), "white")
    for index, row in enumerate(rows):
        sheet.paste(row, (0, sum(above.height + GAP for above in rows[:index])))
    sheet.save(out.with_suffix(".png"))
    print(f"Drew {out.with_suffix('.png')}")


def main(folder: Path) -> None:
    label_and_draw(write_sample(folder), folder / "images", folder / "named.json")
    label_and_draw(write_photos(folder / "photos"), folder / "photos", folder / "found.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
