import numpy as np
import pytest
from votes import ballots_of

from adam_label.method import level
from adam_label.method.level import (
    BETTER_NAME,
    CATALOGUE_BOXES,
    CATALOGUE_CLASSES,
    CLEARLY,
    FEWEST_BOXES,
    FEWEST_IMAGES,
    LEANING,
    LEAST_SHARE,
    MOSTLY,
    Level,
)
from adam_label.method.lexicon import Lexicon, parse

LEXICON = Lexicon(
    parse("dog 1\n  poodle 2\n  pug 3\nbottle 1\n  wine bottle 2\nbird 1\n  penguin 1\n  puffin 2\nyak 3")
)
DOG, POODLE, PUG, BOTTLE, WINE_BOTTLE, BIRD, PENGUIN, PUFFIN, YAK = ALL = range(len(LEXICON))
FAMILIES = Level.of_families(LEXICON)
CROWD = round(2 * FEWEST_BOXES / LEAST_SHARE)  # Enough that the fewest boxes are a sliver of it


def among(*names):
    return np.isin(ALL, names)


def everyday(rows, images=None, settled=(), lexicon=LEXICON, labelled=0.0):
    image_of = np.arange(len(rows)) % (images or max(len(rows), 1))
    return level.everyday(
        lexicon, ballots_of(rows), image_of, among(*settled), np.full(len(lexicon), labelled)
    )


def named(fits, fixed=()):
    """The names for classes, from each one's `{name: fit}`. Other names fit badly."""
    table = [np.array([row.get(name, -99.0) for name in ALL]) for row in fits.values()]
    names = level.class_names(LEXICON, np.array(list(fits), int), table, among(*fixed))
    return {name: given for name, given in enumerate(names.tolist()) if given != name}


def test_by_families_each_kind_counts_for_its_everyday_name():
    assert FAMILIES.classes.tolist() == [DOG, DOG, DOG, BOTTLE, BOTTLE, BIRD, PENGUIN, BIRD, YAK]
    assert not FAMILIES.bonus.any()


@pytest.mark.parametrize(
    ("classes", "each", "weight", "crowd", "expected"),
    [
        (CATALOGUE_CLASSES, CATALOGUE_BOXES, CLEARLY + 0.01, 0, True),
        pytest.param(CATALOGUE_CLASSES - 1, 1, 1, 0, False, id="few classes"),
        pytest.param(CATALOGUE_CLASSES, 1, CLEARLY - 0.01, 0, False, id="only guessed at"),
        pytest.param(CATALOGUE_CLASSES, CATALOGUE_BOXES + 1, 1, 0, False, id="many boxes of each"),
        pytest.param(3 * CATALOGUE_CLASSES, 1, 1, CATALOGUE_CLASSES, False, id="scenes with a long tail"),
    ],
)
def test_a_catalogue_has_many_classes_and_few_boxes_of_any(classes, each, weight, crowd, expected):
    beliefs = ballots_of([{n: weight} for n in range(classes)] * each + [{0: 1}] * crowd)
    assert level.is_catalogue(beliefs) == expected


def test_a_level_adds_its_bonus_and_then_folds_names_into_classes():
    chosen = Level(FAMILIES.classes, np.log(np.where(among(PUG), 5, 1)))
    folded = chosen.applied(ballots_of([{BIRD: 0.5, DOG: 0.25, PUG: 0.25}]))
    assert folded.weights_of(np.array([[DOG, BIRD]]))[0] == pytest.approx([0.75, 0.25])


def test_specifically_each_name_is_a_class_and_pays_less_for_being_rare():
    chosen = level.specific(LEXICON, among())
    assert chosen.classes.tolist() == list(ALL)
    assert chosen.bonus[DOG] == 0 < chosen.bonus[POODLE] < chosen.bonus[PUG] <= LEXICON.rarity[PUG]


def test_specifically_a_labelled_class_still_takes_in_its_kinds():
    chosen = level.specific(LEXICON, among(DOG))
    assert chosen.classes.tolist() == [DOG, DOG, DOG, *ALL[BOTTLE:]]
    assert not chosen.bonus[[DOG, POODLE, PUG]].any()


@pytest.mark.parametrize(
    ("poodles", "weight", "images", "crowd", "expected"),
    [
        (FEWEST_BOXES, LEANING + 0.01, FEWEST_IMAGES, [], POODLE),
        pytest.param(FEWEST_BOXES - 1, 1, None, [], DOG, id="few boxes"),
        pytest.param(FEWEST_BOXES, LEANING - 0.01, None, [], DOG, id="no leaning"),
        pytest.param(CROWD, 1, FEWEST_IMAGES - 1, [], DOG, id="few images"),
        pytest.param(FEWEST_BOXES, 1, None, [PUG] * CROWD, DOG, id="a sliver of its family"),
        pytest.param(FEWEST_BOXES, 1, None, [BIRD] * CROWD, POODLE, id="a sliver of the dataset"),
        (0, 1, None, [], DOG),
    ],
)
def test_a_kind_stands_out_with_enough_boxes_images_and_share(poodles, weight, images, crowd, expected):
    chosen = everyday([{POODLE: weight}] * poodles + [{name: 1} for name in crowd], images)
    assert chosen.classes[POODLE] == expected
    assert (chosen.bonus[POODLE] > 0) == (expected == POODLE)


@pytest.mark.parametrize(("more", "expected"), [(1, WINE_BOTTLE), (-1, BOTTLE)])
def test_a_compound_needs_a_larger_share_of_its_family(more, expected):
    wine = round(100 * MOSTLY) + more
    assert everyday([{WINE_BOTTLE: 1}] * wine + [{BOTTLE: 1}] * (100 - wine)).classes[WINE_BOTTLE] == expected


def test_compounds_stand_out_together_where_their_family_is_mostly_kinds():
    lexicon = Lexicon(parse("ball 1\n  golf ball 2\n  beach ball 2\n  rugby ball 2"))
    beliefs, none = ballots_of([{name: 1} for name in range(4)] * 10), np.zeros(4)
    assert level.everyday(lexicon, beliefs, np.arange(40), none > 0, none).classes.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(("labelled", "expected"), [(0.01, POODLE), (0.5, DOG)])
def test_a_kind_that_the_user_labels_with_its_familys_name_does_not_stand_out(labelled, expected):
    assert everyday([{POODLE: 1}, {DOG: 1}] * 10, labelled=labelled).classes[POODLE] == expected


def test_labelled_shares_count_only_boxes_labelled_with_the_names_own_family():
    beliefs, labels = (
        ballots_of([{POODLE: 1}, {DOG: 1}, {POODLE: 1}, {PUG: 0.1}]),
        np.array([DOG, DOG, BIRD, DOG]),
    )
    assert level.labelled_shares(LEXICON, beliefs, labels)[[POODLE, PUG]].tolist() == [1 / 3, 0]


def test_a_kind_that_an_earlier_run_gave_stays_a_class():
    assert everyday([{DOG: 1}], settled=[PUG]).classes[[POODLE, PUG]].tolist() == [DOG, PUG]


def test_a_rare_name_that_is_no_kind_gains_nothing_from_its_boxes():
    assert not everyday([{YAK: 1}] * CROWD, settled=[YAK]).bonus.any()


@pytest.mark.parametrize(("lead", "expected"), [(BETTER_NAME + 0.1, {DOG: PUG}), (BETTER_NAME - 0.1, {})])
def test_a_class_is_named_by_a_kind_of_its_own_that_fits_clearly_better(lead, expected):
    assert named({DOG: {DOG: 0, POODLE: lead - 0.01, PUG: lead, YAK: 50}}) == expected


def test_a_fixed_class_keeps_its_name():
    assert named({DOG: {DOG: 0, PUG: 50}}, fixed=[DOG]) == {}


def test_the_rest_of_a_family_joins_a_kind_that_stands_out_if_that_fits_it_better():
    fits = {DOG: {DOG: 0, PUG: 50}, PUG: {DOG: 50, PUG: 0}}
    assert named(fits) == {DOG: PUG}


def test_beside_a_class_of_penguins_the_other_birds_get_a_finer_name_more_easily():
    birds = {BIRD: {BIRD: 0, PUFFIN: BETTER_NAME - 0.1}}
    assert named(birds) == {}
    assert named(birds | {PENGUIN: {PENGUIN: 0}}) == named(birds, fixed=[PENGUIN]) == {BIRD: PUFFIN}


def test_with_no_classes_every_name_is_its_own():
    assert named({}) == {}
