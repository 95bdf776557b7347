import pytest

from adam_label.evaluation.matching import Grade, Matcher
from adam_label.evaluation.synonyms import Synonym

SAME, NARROWER, WRONG = Grade.SAME, Grade.NARROWER, Grade.WRONG


@pytest.mark.parametrize(
    ("label", "name", "grade"),
    [
        ("Dogs", "dog", SAME),
        ("couch", "sofa", SAME),
        ("traffic_light", "traffic light", SAME),
        ("SKU-17", "sku 17", SAME),
        ("dog", "poodle", NARROWER),
        ("animal", "poodle", NARROWER),
        ("poodle", "dog", WRONG),
        ("dog", "animal", WRONG),
        ("dog", "cat", WRONG),
        ("dog", "zorblet", WRONG),
    ],
)
def test_a_name_is_graded_by_the_lexicon(label, name, grade):
    assert Matcher([label]).grade(label, name) == grade


@pytest.mark.parametrize("broad", ["dog", "animal"])
def test_a_kind_that_is_a_class_itself_is_wrong_for_the_broader_class(broad):
    matcher = Matcher([broad, "poodle"])

    assert (matcher.grade(broad, "poodle"), matcher.grade(broad, "beagle")) == (WRONG, NARROWER)


def test_synonyms_add_names_and_their_kinds_to_their_own_class_only():
    synonyms = [Synonym("hund", "dog", False), Synonym("Hund", "zorblet", True)]
    matcher = Matcher(["Hund", "Katze"], synonyms)

    assert [matcher.grade("Hund", name) for name in ("dog", "poodle", "zorblets")] == [
        SAME,
        NARROWER,
        NARROWER,
    ]
    assert matcher.grade("Katze", "dog") == WRONG


def test_a_broad_synonym_does_not_bring_in_its_whole_group():
    matcher = Matcher(["dog"], [Synonym("dog", "animal", False)])

    assert (matcher.grade("dog", "animal"), matcher.grade("dog", "cat")) == (SAME, WRONG)


def test_unexplained_classes_and_unused_lines_are_found():
    synonyms = [Synonym("Hund", "dog", False), Synonym("Hnud", "dog", False)]

    matcher = Matcher(["Hund", "Katze", "cat", "animal"], synonyms)

    assert (matcher.unfamiliar, matcher.unused) == (["Katze"], ["Hnud"])
