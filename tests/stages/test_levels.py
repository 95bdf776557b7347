"""How finely a run names."""

import pytest
from fakes import Labelled, PaintedEncoder, labeler, read_scenes

import adam_label as adam
from adam_label.method.level import CATALOGUE_BOXES, CATALOGUE_CLASSES, FEWEST_BOXES
from adam_label.method.lexicon import EVERYDAY
from adam_label.method.recipes import DETAILED_LOOK
from adam_label.stages.captions import shipped_lexicon

pytestmark = pytest.mark.usefixtures("scratch_cache")

KINDS = ["beagle", "poodle", "pug"]
IN_DETAIL = (DETAILED_LOOK.grid, DETAILED_LOOK.grid)  # A square box's own window


@pytest.fixture
def encoder():
    return PaintedEncoder()


@pytest.fixture
def dogs(encoder):
    return [[encoder.paint(kind, "dog", lead=6)] for kind in KINDS]


@pytest.fixture
def name(encoder, tmp_path):
    def run(scenes, **recipe):
        return (
            labeler(encoder=encoder, recipe=adam.Recipe(**recipe)).label(read_scenes(tmp_path, scenes)).labels
        )

    return run


def one_of_each(encoder, count):
    entries = [e for e in shipped_lexicon().entries if e.tier == EVERYDAY and e.name != "dog"][:count]
    return [[encoder.paint(entry.phrases[0])] for entry in entries]


@pytest.mark.parametrize(
    ("level", "families", "specific"),
    [
        ("auto", 10, False),
        ("auto", CATALOGUE_CLASSES + 10, True),
        ("everyday", CATALOGUE_CLASSES + 10, False),
        ("specific", 0, True),
    ],
)
def test_kinds_and_the_detailed_look_are_for_catalogues_or_on_request(
    name, encoder, dogs, level, families, specific
):
    labels = name([*dogs, *one_of_each(encoder, families)], level=level)

    assert labels[:3] == (KINDS if specific else ["dog"] * 3)
    assert len(set(labels[3:])) == families
    assert (IN_DETAIL in encoder.grids) == specific


def test_many_classes_that_each_recur_are_no_catalogue(name, encoder, dogs):
    things = [paint for [paint] in one_of_each(encoder, CATALOGUE_CLASSES + 10)]
    scenes = [things[start : start + 10] for start in range(0, len(things), 10)]

    assert name([*dogs, *scenes * (CATALOGUE_BOXES + 1)])[:3] == ["dog"] * 3
    assert IN_DETAIL not in encoder.grids


def test_a_recipe_that_looks_once_takes_no_detailed_look(name, encoder, dogs):
    assert name(dogs, level="specific", doubtful_share=0) == KINDS
    assert IN_DETAIL not in encoder.grids


def test_a_kind_with_many_boxes_is_a_class_of_its_own_among_everyday_names(name, encoder, dogs):
    many = FEWEST_BOXES + 2
    labels = name([*[dogs[0]] * many, *[[encoder.paint("dog")]] * many, dogs[1]], level="everyday")

    assert labels == ["beagle"] * many + ["dog"] * (many + 1)


@pytest.mark.parametrize("level", ["specific", "everyday"])
@pytest.mark.parametrize("each", [1, FEWEST_BOXES + 2])
def test_a_labelled_class_keeps_its_kinds(name, dogs, level, each):
    labelled = [[Labelled(paint, "Dog")] for [paint] in dogs]

    assert set(name([*dogs * each, *labelled * 2], level=level)) == {"Dog"}


@pytest.mark.parametrize("level", ["specific", "everyday"])
def test_a_labelled_kind_is_a_class_of_its_own(name, dogs, level):
    assert name([dogs[0], [Labelled(*dogs[0], "Beagle")]], level=level) == ["Beagle"] * 2


def test_a_list_of_names_holds_at_any_level(encoder, dogs, tmp_path):
    namer = labeler(encoder=encoder, recipe=adam.Recipe(level="specific"))

    assert namer.label(read_scenes(tmp_path, dogs), ["pug", "dog"]).labels == ["dog", "dog", "pug"]


def test_a_catalogue_may_be_all_of_one_family(name, encoder):
    lexicon = shipped_lexicon()
    breeds = [entry.name for entry in lexicon.entries if entry.parent == "dog"][: CATALOGUE_CLASSES + 10]

    assert name([[encoder.paint(breed, "dog", lead=6)] for breed in breeds]) == breeds
