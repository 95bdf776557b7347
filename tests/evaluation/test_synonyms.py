import pytest

from adam_label import UsageError
from adam_label.evaluation.synonyms import read_synonyms


@pytest.mark.parametrize(
    "text",
    [
        "couch = sofa, love seat\n#10 envelope > letter",
        "\ufeff# Ours\r\n\r\ncouch=sofa;love seat,  # or so\r\n  #10 envelope\t>\tletter\r\n",
        '"couch" = "sofa", \u201clove seat\u201d\n#10 envelope > letter\n',
    ],
)
def test_lines_are_read_however_they_are_typed(tmp_path, text):
    (path := tmp_path / "synonyms.txt").write_bytes(text.encode())

    assert read_synonyms(path) == [
        ("couch", "sofa", False),
        ("couch", "love seat", False),
        ("#10 envelope", "letter", True),
    ]


@pytest.mark.parametrize("line", ["couch, sofa", "couch: sofa", "= sofa", "couch =", "a = b > c", "a -> b"])
def test_a_line_in_another_form_is_refused_by_its_number(tmp_path, line):
    (path := tmp_path / "synonyms.txt").write_text(f"dog = hound\n{line}\n")

    with pytest.raises(UsageError, match="line 2"):
        read_synonyms(path)
