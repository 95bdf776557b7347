import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from fake_scouts import use_fake_scouts
from fakes import BACKGROUND, COLOURS, Labelled, load, write_scenes
from PIL import Image

import adam_label as adam
from adam_label.evaluation.gallery import SIDE

MARKUP = '<script>alert(1)</script>"><b onload=x> {{ 7*7 }} $\\frac$'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text.append(text)


@pytest.fixture
def mislabelled(tmp_path):
    scenes = [[Labelled("lemon", "lemon"), Labelled("apple", MARKUP)], [Labelled("dog", "dog")]] * 3
    source = write_scenes(tmp_path, scenes)
    (tmp_path / "images/0.png").rename(tmp_path / 'images/"><script>.png')
    source.write_text(source.read_text().replace('"0.png"', r'"\"><script>.png"'))
    return adam.read(source)


def test_the_page_fetches_nothing_and_a_users_names_stay_text(evaluate, mislabelled, monkeypatch):
    use_fake_scouts(monkeypatch)
    report = evaluate(mislabelled, full=True, discover=True)

    page = Page(report.html)
    attributes = [pair for _, attributes in page.tags for pair in attributes.items()]
    assert MARKUP in page.text and ("alt", '"><script>.png') in attributes
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert not [name for name, _ in attributes if name.startswith("on")]
    links = [value for name, value in attributes if name.endswith(("src", "href"))]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert {link[1:] for link in links if link[0] == "#"} <= {
        value for name, value in attributes if name == "id"
    }


def test_a_search_is_drawn_on_its_image(evaluate, tmp_path, monkeypatch):
    use_fake_scouts(monkeypatch)
    source = write_scenes(tmp_path, [[Labelled("dog", "dog"), Labelled(BACKGROUND, MARKUP)]])

    page = Page(evaluate(adam.read(source), hide="all", quick=True, discover=True).html)

    frames = [box for tag, box in page.tags if tag == "i" and "class" in box][:3]
    dog = "left: 6.2%; top: 12.5%; right: 56.2%; bottom: 12.5%"
    assert [(box["class"], box["title"]) for box in frames] == [
        ("true", ""),
        ("lost", MARKUP),
        ("right", "dog"),
    ]
    assert frames[0]["style"] == frames[2]["style"] == dog
    assert "doesn't label counts as wrong" in "".join(page.text)


def test_half_a_character_in_a_name_is_written(evaluate, tmp_path):
    source = write_scenes(tmp_path, [[Labelled("dog", "half \ud83d")]])

    report = evaluate(adam.read(source), hide="all", quick=True)

    assert load(report.json)["hidden"]["all"]["by_class"][0]["class"] == "half \ud83d"


def test_plots_take_every_colour_from_the_page(evaluate, orchard):
    plots = re.findall("<svg.*?</svg>", evaluate(orchard).html.read_text(encoding="utf-8"), re.DOTALL)

    assert len(plots) == 12 and not re.search(r"(fill|stroke): #", "".join(plots))


def test_the_gallery_frames_the_wrong_box_within_its_surround(evaluate, tmp_path):
    source = write_scenes(tmp_path, [["dog", Labelled("lemon", "lemon"), Labelled("apple", "cat")]])

    tags = Page(evaluate(adam.read(source), hide="all", quick=True).html).tags

    [place] = [index for index, (tag, _) in enumerate(tags) if tag == "img"]
    picture = Image.open(io.BytesIO(base64.b64decode(tags[place][1]["src"].partition(",")[2])))
    frame = np.array(re.findall(r"[\d.]+", tags[place + 1][1]["style"]), float) * SIDE / 100
    red = np.abs(np.asarray(picture, float) - COLOURS["apple"]).max(axis=2) < 125
    left, top, right, bottom = Image.fromarray(red).getbbox()
    assert frame == pytest.approx(
        [left, top + (SIDE - picture.height) / 2, right - left, bottom - top], abs=3
    )
    assert frame[2] < 0.8 * SIDE
