from dataclasses import asdict, replace
from json import dumps

import pytest

from adam_label.errors import UsageError
from adam_label.method.recipes import RECIPES, Recipe
from adam_label.method.windows import Look
from adam_label.settings import LONGEST_NAME, MOST_NAMES, load_names, load_recipe


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "settings.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def refusal(load, path):
    with pytest.raises(UsageError) as raised:
        load(path)
    message = str(raised.value)
    assert message.startswith(str(path))
    assert "\n" not in message
    return message


def test_a_recipe_is_given_by_name_or_as_itself():
    assert load_recipe("paper") == RECIPES["paper"]
    assert load_recipe(Recipe(voters=3)).voters == 3


@pytest.mark.parametrize(
    ("content", "base", "changes"),
    [
        ("", "default", {}),
        ('base = "paper"\nvoters = 1', "paper", {"voters": 1}),
        ("\ufeffpriors = false\r\n\r\n# None\r\nguard = 0\r\n", "default", {"priors": False, "guard": 0}),
        ('level = "specific"\nlayout = false', "default", {"level": "specific", "layout": False}),
        ("refinement_rounds = 0\nguard = 1.0", "default", {"refinement_rounds": 0, "guard": 1}),
        ("[[looks]]\nmargin = 1.5\n[[looks]]", "default", {"looks": (Look(margin=1.5), Look())}),
    ],
)
def test_a_recipe_file_changes_only_what_it_lists(file, content, base, changes):
    assert load_recipe(str(file(content))) == replace(RECIPES[base], **changes)


@pytest.mark.parametrize(("name", "base"), [("default", "paper"), ("paper", "default")])
def test_each_built_in_recipe_can_be_written_out_as_a_file(file, name, base):
    def lines(table):
        return "".join(f"{key} = {dumps(value)}\n" for key, value in table.items())

    settings = asdict(RECIPES[name]) | {"base": base}
    looks = "".join(f"[[looks]]\n{lines(look)}" for look in settings.pop("looks"))
    assert load_recipe(file(lines(settings) + looks)) == RECIPES[name]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("voters =", "not valid TOML"),
        ('base = "best"', "`base` must be"),
        ('base = ["paper"]', "`base` must be"),
        ("votres = 8", "no setting `votres`"),
        ("margin = 2", "no setting `margin`"),
        ("[[looks]]\nvoters = 2", "no setting `voters`"),
        *((f"voters = {bad}", "`voters` must be a whole number") for bad in (0, 1001, 2.5, "true", '"8"')),
        *((f"guard = {bad}", "`guard` must be a number from 0 to 1") for bad in (-0.1, 85, "nan", "inf")),
        ("refinement_rounds = -1", "`refinement_rounds` must be"),
        ('level = "fine"', '"specific"'),
        ("priors = 1", "`priors` must be true or false"),
        ('candidates = "clip"', '"lexicon" or "language_model"'),
        *((bad, "[[looks]] tables") for bad in ("looks = []", "looks = [1]", "[looks]\nmargin = 2")),
        ("[[looks]]\nmargin = 0.5", "`margin` must be a number from 1"),
        ("voters = 8".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_recipe_file_is_refused_with_what_to_change(file, content, advice):
    assert advice in refusal(load_recipe, file(content))


def test_a_path_that_is_no_file_is_refused(tmp_path):
    assert "default, paper" in refusal(load_recipe, tmp_path / "papre")
    assert "can't be read" in refusal(load_recipe, tmp_path)
    assert "can't be read" in refusal(load_names, tmp_path / "names.txt")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\ufeffcat\r\ndog\r\n", ["cat", "dog"]),
        ("cat\rdog", ["cat", "dog"]),
        ("\n  Traffic \t light \n\n \ncat", ["Traffic light", "cat"]),
        ("Unknown\ncat\nobject", ["cat"]),
        ("bolt, hex\nC#\n7\n猫", ["bolt, hex", "C#", "7", "猫"]),
        ("x" * LONGEST_NAME, ["x" * LONGEST_NAME]),
    ],
)
def test_a_names_file_gives_one_tidy_name_a_line(file, content, expected):
    assert load_names(file(content)) == expected


def test_names_may_come_from_any_iterable():
    assert load_names(iter([" cat ", "", "fire\nhydrant", 7])) == ["cat", "fire hydrant", "7"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("", "holds 0 names"),
        ("\n \nunknown\n", "holds 0 names"),
        ("cat, dog", "on one line"),
        ("cat;dog\n", "on one line"),
        ("cat\n\n" + "x" * (LONGEST_NAME + 1), "line 3"),
        ("cat\ndog".encode("utf-16-le"), "line 1"),
        ("café".encode("latin-1"), "not UTF-8 text (byte 3)"),
        pytest.param("a\n" * (MOST_NAMES + 1), f"holds {MOST_NAMES + 1:,} names", id="too many"),
    ],
)
def test_a_bad_names_file_is_refused_with_what_to_change(file, content, advice):
    assert advice in refusal(load_names, file(content))


@pytest.mark.parametrize("load", [load_recipe, load_names])
def test_a_tilde_that_names_no_home_is_a_missing_file(load):
    refusal(load, "~settings.txt")


def test_comments_bullets_quotes_and_closing_commas_are_not_part_of_a_name(file):
    content = '# my list\n- cat\n"rocket",\nperson,\n#10 envelope\n-ve\ntench, a fish\n'
    assert load_names(file(content)) == ["cat", "rocket", "person", "#10 envelope", "-ve", "tench, a fish"]


def test_a_file_with_several_names_on_every_line_is_refused(file):
    assert "one line" in refusal(load_names, file("dog,cat\nbird,horse\n"))
