import numpy as np

from adam_label.method.attributes import CAPTIONS, DESCRIPTORS, describe

# Each caption has an axis of its own, so a box's coordinate on it is their cosine.
AXES = np.eye(len(CAPTIONS))


def resembling(**cosines):
    return sum(
        cosine * AXES[CAPTIONS.index(f"a photo of a {word} object.")] for word, cosine in cosines.items()
    )


def test_the_papers_categories_and_textures_are_there():
    textures = "smooth rough bumpy fuzzy shiny matte textured polished grainy glossy weathered rusted"
    assert DESCRIPTORS["texture"] == textures
    assert {"colour", "material", "size"} < DESCRIPTORS.keys()


def test_each_category_takes_its_own_nearest_caption_however_near_the_others_are():
    first = resembling(huge=0.1, rusted=0.3, shiny=0.2, round=0.1, plain=0.1, red=0.6, pink=0.5, edible=0.1)
    second = resembling(tiny=0.1, smooth=0.1, flat=0.1, printed=0.1, black=0.1, metal=0.1, wooden=-0.9)
    described = describe(np.array([first, second]), AXES)
    assert [" ".join(attributes.values()) for attributes in described] == [
        "huge rusted round plain red edible",
        "tiny smooth flat printed black metal",
    ]
    assert described[0]["colour"] == "red"


def test_no_boxes_have_no_descriptions():
    assert describe(AXES[:0], AXES) == []
