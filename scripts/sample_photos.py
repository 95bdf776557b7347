"""A small COCO dataset of unnamed boxes on scikit-image's sample photos. The boxes are model-drawn."""

import json
import shutil
from pathlib import Path

import skimage.data
from PIL import Image

# x, y, width, height
BOXES = {
    "astronaut.png": [[20, 15, 345, 497], [0, 0, 95, 512], [355, 0, 115, 285], [278, 343, 234, 169]],
    "coffee.png": [[170, 18, 242, 290], [325, 66, 100, 262], [76, 70, 404, 320]],
    "motorcycle_left.png": [
        [92, 75, 594, 378],
        [40, 105, 245, 203],
        [527, 30, 68, 68],
        [612, 185, 72, 92],
        [400, 55, 20, 38],
    ],
    "camera.png": [[0, 62, 335, 450], [258, 138, 68, 46], [232, 190, 176, 322]],
    "chelsea.png": [[0, 0, 405, 300]],
    "rocket.jpg": [[305, 126, 36, 282], [0, 0, 90, 427]],
}


def write_photos(folder: Path) -> Path:
    """A folder of photos alone, which is returned. The default detector has no class for coins or rockets."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in {*BOXES, "coins.png"} - {"chelsea.png"}:
        shutil.copyfile(Path(skimage.data.data_dir, name), folder / name)
    return folder


def write_sample(folder: Path) -> Path:
    """Write `annotations.json` and `images/` into the folder, and return the former's path."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    images, annotations = [], []
    for image_id, (name, boxes) in enumerate(BOXES.items(), 1):
        with Image.open(
            shutil.copyfile(Path(skimage.data.data_dir, name), folder / "images" / name)
        ) as photo:
            images.append({"id": image_id, "file_name": name, "width": photo.width, "height": photo.height})
        for box in boxes:
            annotations.append(
                {"id": len(annotations) + 1, "image_id": image_id, "category_id": 0, "bbox": box}
            )
    document = {"images": images, "annotations": annotations, "categories": [{"id": 0, "name": "unknown"}]}
    path = folder / "annotations.json"
    path.write_text(json.dumps(document), encoding="utf-8")
    return path
