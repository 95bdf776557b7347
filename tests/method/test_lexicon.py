from collections import Counter

import numpy as np
import pytest

from adam_label.method.ballots import NO_NAME
from adam_label.method.lexicon import (
    EVERYDAY,
    RARE,
    TIER_PENALTIES,
    Entry,
    Lexicon,
    parse,
    phrase_of,
    spellings,
)
from adam_label.stages.captions import SHIPPED_EMBEDDINGS, shipped_lexicon, standard_captions

TEXT = """\
# A comment
animal:
  pet:
    dog 1 = hound ~ puppy, sleeping dog  # Another
      terrier 2
        cairn terrier 3

  wolf 2
  pony 2
couch 1 = sofa
  bench 1
mouse (computer device) 1
glass 1
glasses 1
knife 1
t-shirt 1
scissors 1
"""
LEXICON = Lexicon(parse(TEXT))
ODD_CLASSES = [
    ["couch", "sofa"],
    ["sofa", "couch", "Sofas"],
    ["dogs", "hound", "dog", "terriers"],
    ["C++", "C", "C#", "Cs"],
    ["glass", "glasses"],
    ["glasses"],
    ["t shirt", "tshirt", "T-Shirt"],
    ["0", "1", "12", "1-2", "1 2", "-", "s"],
    ["猫", "собака", "كلب", "🐕"],
    ["animal", "{}", "a = b ~ c 1"],
]


def found(lexicon, name):
    return None if (index := lexicon.find(name)) is None else lexicon.entries[index]


def family_of(lexicon, name):
    return lexicon.names[lexicon.family[lexicon.find(name)]]


def repeated(words):
    return [word for word, times in Counter(words).items() if times > 1]


def test_indentation_gives_each_entry_its_parent_and_groups():
    assert LEXICON.entries[:4] == (
        Entry("dog", 1, None, ("animal", "pet"), ("hound",), ("dog", "hound", "puppy", "sleeping dog")),
        Entry("terrier", 2, "dog", ("animal", "pet"), (), ("terrier",)),
        Entry("cairn terrier", 3, "terrier", ("animal", "pet"), (), ("cairn terrier",)),
        Entry("wolf", 2, None, ("animal",), (), ("wolf",)),
    )
    assert found(LEXICON, "couch").groups == ()


@pytest.mark.parametrize(
    ("line", "name", "phrases"),
    [
        ("bat (mammal) 2", "bat", ("bat, a mammal",)),
        ("formula 1 car 2\r\n", "formula 1 car", ("formula 1 car",)),
        ("egg 2 ~ fried egg", "egg", ("egg", "fried egg")),
    ],
)
def test_a_line_gives_a_name_and_the_phrases_that_the_encoder_reads(line, name, phrases):
    assert parse(line) == [Entry(name, 2, phrases=phrases)]


@pytest.mark.parametrize("line", ["dog", "dog 4", "dog = hound", "dog 1 =", "dog (pet 1", "1"])
def test_a_malformed_line_is_refused_by_its_number(line):
    with pytest.raises(ValueError, match="line 3 "):
        parse(f"cat 1\n\n{line}")


def test_captions_run_entry_after_entry():
    lexicon = Lexicon(parse("cat 1 = kitty\ncup 2"))
    assert lexicon.captions == ["a photo of a cat.", "a photo of a kitty.", "a photo of a cup."]
    assert lexicon.caption_counts.tolist() == [2, 1]


def test_a_kind_folds_into_the_nearest_everyday_name_above_it():
    names = ["dog", "terrier", "cairn terrier", "wolf", "bench"]
    assert [family_of(LEXICON, name) for name in names] == ["dog", "dog", "dog", "wolf", "bench"]


def test_a_phrase_has_no_case_underscores_or_odd_spacing():
    assert phrase_of(" Traffic_LIGHT\N{NO-BREAK SPACE}\t\N{FULLWIDTH DIGIT TWO}") == "traffic light 2"


def test_the_closest_spelling_comes_first():
    assert spellings("Chef's Knives")[0] == "chefsknives"
    assert "chefsknife" in spellings("Chef's Knives")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        *((query, "dog") for query in ("DOG", " dogs ", "Hounds")),
        *((query, "t-shirt") for query in ("T shirt", "tshirts", "t_shirt")),
        *[("benches", "bench"), ("ponies", "pony"), ("wolves", "wolf"), ("knives", "knife")],
        *[("scissor", "scissors"), ("glass", "glass"), ("Glasses", "glasses")],
        *((query, None) for query in ("puppy", "animal", "hot dog", "", "s")),
    ],
)
def test_a_name_or_synonym_is_found_however_it_is_spelled(query, name):
    assert LEXICON.index(query) == (NO_NAME if name is None else LEXICON.names.index(name))


def test_a_name_goes_before_another_entrys_synonym():
    assert Lexicon(parse("hot tub 1\nbath 1 = hot tub")).find("hot-tubs") == 0


def test_each_entry_is_found_once_in_the_order_asked():
    assert LEXICON.find_all(["wolf", "yak", "dog", "hounds", "Wolf"]) == [3, 0]


def test_a_class_takes_over_its_entry_with_its_kinds_and_the_first_spelling_wins():
    lexicon = LEXICON.with_classes(["Hound", "hound"])
    assert lexicon.names == ["Hound", *LEXICON.names[1:]]
    assert family_of(lexicon, "cairn terrier") == family_of(lexicon, "dog") == "Hound"


def test_classes_that_differ_only_in_case_are_one():
    assert LEXICON.with_classes(["Dog", "dog", "Yak", "yak"]).names == ["Dog", *LEXICON.names[1:], "Yak"]


def test_a_class_that_is_a_kind_heads_a_family_of_its_own():
    lexicon = LEXICON.with_classes(["Terrier"])
    assert [family_of(lexicon, name) for name in ("dog", "cairn terrier")] == ["dog", "Terrier"]


@pytest.mark.parametrize("classes", [["sofa", "couch"], ["couch", "sofa"]])
def test_of_two_synonyms_the_entrys_own_name_keeps_it(classes):
    assert LEXICON.with_classes(classes).names == [*LEXICON.names, "sofa"]


def test_a_class_is_also_read_as_its_bare_word():
    lexicon = LEXICON.with_classes(["Mouse", "Hex_Bolt"])
    assert found(lexicon, "mouse").phrases == ("mouse, a computer device", "mouse")
    assert lexicon.entries[-1] == Entry("Hex_Bolt", EVERYDAY, phrases=("hex bolt",))


@pytest.mark.parametrize("classes", ODD_CLASSES)
@pytest.mark.parametrize("narrow", [Lexicon.with_classes, Lexicon.only])
@pytest.mark.parametrize("shipped", [False, True])
def test_every_class_is_a_family_of_its_own_under_its_own_spelling(classes, narrow, shipped):
    lexicon = narrow(shipped_lexicon() if shipped else LEXICON, classes)
    assert [family_of(lexicon, name) for name in classes] == classes
    assert repeated(lexicon.names) == []
    assert lexicon.caption_counts.min() > 0


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Dog", "dog"], {"Dog": ("dog", "hound", "puppy", "sleeping dog", "terrier")}),
        (["terrier", "dog"], {"dog": ("dog", "hound", "puppy", "sleeping dog"), "terrier": ("terrier",)}),
        (["cairn terrier", "SKU_17"], {"cairn terrier": ("cairn terrier",), "SKU_17": ("sku 17",)}),
        ([], {}),
    ],
)
def test_a_closed_list_reads_each_name_with_its_unlisted_kinds_but_not_the_rare_ones(names, expected):
    assert {entry.name: entry.phrases for entry in LEXICON.only(names).entries} == expected


def test_only_new_proposals_that_are_not_too_broad_are_added_once_each_as_rare():
    lexicon = LEXICON.with_proposals(["yak", "Dogs", "sofa", "animals", "Yaks", "pet", "oars", "oar"])
    assert lexicon.entries == (*LEXICON.entries, Entry.new("yak", RARE), Entry.new("oars", RARE))


def test_the_shipped_lexicon_has_thousands_of_names_and_each_parent_comes_first():
    lexicon = shipped_lexicon()
    assert len(lexicon) > 2000
    assert all(lexicon.find(e.parent) < index for index, e in enumerate(lexicon.entries) if e.parent)


def test_no_shipped_name_synonym_or_look_comes_twice():
    words = (word for entry in shipped_lexicon().entries for word in (entry.name, *entry.phrases[1:]))
    assert repeated(map(phrase_of, words)) == []


def test_each_shipped_name_and_synonym_finds_its_own_entry():
    lexicon = shipped_lexicon()
    words = ((word, entry) for entry in lexicon.entries for word in (entry.name, *entry.synonyms))
    assert [word for word, entry in words if found(lexicon, word) is not entry] == []


def test_no_shipped_group_word_is_also_a_name():
    lexicon = shipped_lexicon()
    groups = {phrase_of(group) for entry in lexicon.entries for group in entry.groups}
    assert groups & set(map(phrase_of, lexicon.names)) == set()


def test_the_shipped_embeddings_are_unit_vectors_of_exactly_the_standard_captions():
    with np.load(SHIPPED_EMBEDDINGS) as content:
        captions, vectors = content["captions"].tolist(), content["vectors"].astype(np.float32)
    assert set(captions) ^ set(standard_captions()) == set()
    assert len(vectors) == len(captions) == len(standard_captions())
    assert abs(np.linalg.norm(vectors, axis=1) - 1).max() < 1e-3


@pytest.mark.parametrize("names", [["torches", "torch"], ["berries", "berry"], ["shelves", "shelf"]])
def test_a_proposal_is_new_only_once_when_its_plural_comes_first(names):
    assert LEXICON.unknown(names) == names[:1]


def test_each_entry_knows_what_it_is_a_kind_of_however_the_user_spells_that():
    lexicon = LEXICON.with_classes(["Dogs"])
    parents = {lexicon.names[i]: lexicon.names[p] for i, p in enumerate(lexicon.parents) if p != NO_NAME}
    assert parents == {"terrier": "Dogs", "cairn terrier": "terrier", "bench": "couch"}


def test_a_name_pays_for_its_tier_or_its_familys_whichever_is_rarer():
    lexicon = Lexicon(parse("dog 1\n  pug 2\nyak 3\n  wild yak 2\n  calf 1"))
    assert lexicon.rarity.tolist() == TIER_PENALTIES[[1, 2, 3, 3, 1]].tolist()


@pytest.mark.parametrize("spelling", ["bottle", "Bottle", "bottles"])
def test_a_compound_holds_its_familys_name_however_the_user_spells_that(spelling):
    lexicon = Lexicon(parse("bottle 1\n  wine bottle 2\n    magnum bottle 3\n  flask 2\n  baby bottle cap 2"))
    assert lexicon.with_classes([spelling]).compounds[1:].tolist() == [True, True, False, True]


@pytest.mark.parametrize("names", [["Sofa", "dog"], ["terrier"], ["cairn terrier", "dog"], *ODD_CLASSES])
def test_an_open_ended_lexicon_starts_as_the_list_alone_and_repeats_no_name(names):
    listed, lexicon = LEXICON.only(names), LEXICON.open_ended(names)
    assert lexicon.entries[: len(listed)] == listed.entries
    assert not repeated(map(phrase_of, lexicon.names))
    assert [lexicon.find(name) for name in listed.names] == list(range(len(listed)))
    # Of the others, only a listed group's members pass belief to a listed name.
    others = lexicon.entries[len(listed) :]
    assert (lexicon.family[len(listed) :] < len(listed)).tolist() == [
        bool({*e.groups} & {*names}) for e in others
    ]


def test_in_an_open_ended_lexicon_the_other_names_are_a_tier_rarer_and_none_is_a_listed_names_kind():
    lexicon = LEXICON.open_ended(["dog", "glass"])
    assert not {"terrier", "cairn terrier"} & set(lexicon.names)
    assert [found(lexicon, name).tier for name in ("dog", "glass", "couch", "wolf")] == [1, 1, 2, RARE]
    assert found(LEXICON.open_ended(["wolf"]), "cairn terrier").tier == RARE
