"""Name the boxes on a few sample photos, and draw the result: demo.py FOLDER"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont
from sample_photos import write_sample

HEIGHT = 400
PER_ROW = 3
GAP = 6
COLOURS = ("#ffd60a", "#4cc9f0", "#80ed99", "#ff9ecd", "#ffb067")


def draw_photo(path: Path, boxes: list[dict[str, Any]], names: dict[int, str]) -> Image.Image:
    with Image.open(path) as photo:
        scale = HEIGHT / photo.height
        picture = photo.convert("RGB").resize((round(photo.width * scale), HEIGHT))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    corners = [
        [scale * v for v in (x, y, x + width, y + height)]
        for x, y, width, height in (b["bbox"] for b in boxes)
    ]
    for outline, colour in zip(corners, COLOURS, strict=False):
        draw.rectangle(outline, outline=colour, width=2)
    for box, (left, top, _, bottom), colour in zip(boxes, corners, COLOURS, strict=False):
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


def main(folder: Path) -> None:
    named = folder / "named.json"
    command = [
        sys.executable,
        "-m",
        "adam_label",
        "label",
        write_sample(folder),
        "--out",
        named,
        "--overwrite",
    ]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)
    result = json.loads(named.read_bytes())
    names = {category["id"]: category["name"] for category in result["categories"]}
    pictures = [
        draw_photo(
            folder / "images" / image["file_name"],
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
    sheet.save(folder / "named.png")
    print(f"Drew {folder / 'named.png'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
