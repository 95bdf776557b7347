"""What labels and the language model add to the default recipe."""

import pytest
from fakes import APPLE_OR_LEMON, Labelled, ScriptedChat, labeler, read_scenes

from adam_label.stages.lexicon_namer import MOST_QUESTIONS

pytestmark = pytest.mark.usefixtures("scratch_cache")

DOG = Labelled("dog", "dog")
PRODUCTS = [[Labelled("apple", "SKU-17")], [Labelled("lemon", "SKU-42")]] * 6


def test_classes_that_the_encoder_does_not_know_are_learned_and_new_ones_still_show(tmp_path):
    result = labeler().label(read_scenes(tmp_path, [*[["apple"], ["lemon"], ["cucumber"]] * 3, *PRODUCTS]))

    assert result.labels[:9] == ["SKU-17", "SKU-42", "cucumber"] * 3


def test_classes_that_were_learned_carry_over_to_later_images(tmp_path):
    namer = labeler()
    namer.label(read_scenes(tmp_path / "first", [["apple"], ["lemon"], *PRODUCTS]))

    result = namer.label(read_scenes(tmp_path / "second", [["lemon"], ["apple"], ["cucumber"]]))

    assert result.labels == ["SKU-42", "SKU-17", "cucumber"]


@pytest.mark.parametrize(("person", "detector"), [("SKU-17", "SKU-42"), ("SKU-42", "SKU-17")])
def test_a_persons_label_outweighs_even_a_sure_detectors(tmp_path, person, detector):
    scenes = [["apple"], *[[Labelled("apple", detector, score=1.0)]] * 4, *[[Labelled("apple", person)]] * 3]

    assert labeler().label(read_scenes(tmp_path, scenes)).labels[0] == person


@pytest.mark.parametrize("expected", ["apple", "lemon"])
def test_what_goes_with_a_label_settles_a_doubtful_box_but_not_a_clear_one(tmp_path, expected):
    dataset = read_scenes(tmp_path, [[APPLE_OR_LEMON, DOG], ["cucumber", DOG]])

    result = labeler(llm=ScriptedChat((expected,))).label(dataset)

    assert result.labels == [expected, "dog", "cucumber", "dog"]


def test_the_language_models_proposals_extend_the_lexicon(tmp_path):
    dataset = read_scenes(tmp_path, [["zorblet", DOG]])

    assert labeler(llm=ScriptedChat(("leash",))).label(dataset).labels[0] != "zorblet"
    assert labeler(llm=ScriptedChat(("leash", "zorblet"))).label(dataset).labels[0] == "zorblet"


def test_a_proposed_name_is_still_given_in_later_runs_that_ask_nothing(tmp_path):
    namer = labeler(llm=ScriptedChat(("zorblet",)))
    namer.label(read_scenes(tmp_path / "first", [["zorblet", DOG]]))

    result = namer.label(read_scenes(tmp_path / "second", [["zorblet"]]))

    assert (result.labels, result.answers) == (["zorblet"], {})


def test_the_language_models_cost_does_not_grow_with_the_boxes(tmp_path):
    scenes, few, many = [["apple", DOG], [Labelled("lemon", "lemon"), "dog"]], ScriptedChat(), ScriptedChat()

    labeler(llm=few).label(read_scenes(tmp_path / "few", scenes))
    labeler(llm=many).label(read_scenes(tmp_path / "many", scenes * 30))

    assert many.questions == few.questions
    assert len(few.questions) == 2


def test_the_language_models_cost_is_bounded_however_many_classes_there_are(tmp_path):
    scenes, chat = (
        [["apple", Labelled("dog", f"part {n}")] for n in range(MOST_QUESTIONS + 9)],
        ScriptedChat(),
    )

    labeler(llm=chat).label(read_scenes(tmp_path, scenes))

    assert len(chat.questions) == MOST_QUESTIONS


def test_with_no_label_beside_an_unnamed_box_nothing_is_asked(tmp_path):
    chat = ScriptedChat()

    labeler(llm=chat).label(read_scenes(tmp_path, [["apple"], [DOG]]))

    assert chat.questions == []


def test_one_wrong_label_does_not_rename_a_whole_class(tmp_path):
    result = labeler().label(read_scenes(tmp_path, [*[["apple"]] * 12, [Labelled("apple", "lemon")]]))

    assert result.counts == {"apple": 12}


def test_codes_are_learned_from_labels_when_they_are_also_the_list_of_names(tmp_path):
    dataset = read_scenes(tmp_path, [*PRODUCTS, *[["apple"], ["lemon"]] * 6])

    result = labeler().label(dataset, ["SKU-42", "SKU-17", "SKU-99"])

    assert result.labels[12:] == ["SKU-17", "SKU-42"] * 6
    assert min(guess.score for guess in result.guesses.values()) > 0.8


def test_a_listed_name_is_spelled_as_the_dataset_spells_it(tmp_path):
    dataset = read_scenes(tmp_path, [["dog"], [Labelled("dog", "DOG")]])

    assert labeler().label(dataset, ["dog", "apple"]).labels == ["DOG", "DOG"]
