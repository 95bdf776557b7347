import pytest

from adam_label.models.language import clean_names


@pytest.mark.parametrize(
    "answer",
    [
        "a Dog, the traffic  light, and an apple.",
        "dog; traffic light and an apple",
        "dog, maybe a traffic light, and possibly an apple, etc.",
        "Sure, here it is:\r\n1. **Dog**: a pet\r\n2) `traffic_light` - on a pole\r\n3. Apple (red, ripe)",
        "### My answer:\n- dog\n* traffic light which hangs overhead\n\u2022 apple. It grows on trees.",
        '["dog", "traffic light", "apple"]',
        ["dog", "Dog", "a dog", "", "'traffic light'", "apple"],
        ["dog, traffic light", "apple"],
    ],
)
def test_a_list_in_any_dress_gives_the_bare_names(answer):
    assert clean_names(answer, 10) == ["dog", "traffic light", "apple"]


@pytest.mark.parametrize(
    "name",
    [
        "t-shirt",
        "3d printer",
        "8 ball",
        "chef's hat",
        "anchor",
        "theatre",
        "salt and pepper",
        "can",
        "vitamin a",
    ],
)
def test_an_unusual_name_is_kept_whole(name):
    assert clean_names([name], 1) == [name]


def test_names_and_commas_may_be_in_any_script():
    answer = "犬、Кошка\uff0cकिताब\u060c قطة, Cafe\u0301"
    assert clean_names(answer, 10) == ["犬", "кошка", "किताब", "قطة", "café"]


@pytest.mark.parametrize(
    "item",
    [
        "I'm sorry",
        "it is red",
        "one very long rambling description here",
        "x" * 41,
        "12",
        "a",
        "...",
        "dog\x1b[31m",
        "dog\x00",
        "\u202edog",
        "\ud800",
        "<b>dog</b>",
        "=1+1",
        "../x",
    ],
)
def test_what_is_not_a_name_is_dropped(item):
    assert clean_names([item, "cat"], 5) == ["cat"]


def test_repeats_and_rubbish_do_not_count_towards_the_limit():
    assert clean_names("dog, dog, ???, cat, cow", 2) == ["dog", "cat"]


def test_a_quantity_is_not_part_of_the_name():
    assert clean_names("a pair of scissors, a herd of cows", 2) == ["scissors", "cows"]
