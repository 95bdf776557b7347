"""Describing a box in words, for a language model that can't see it. The descriptors are model-written,
but for texture's, which are the paper's."""

from adam_label.arrays import Floats

# In the order in which English puts adjectives.
DESCRIPTORS = {
    "size": "tiny small medium-sized large huge",
    "texture": "smooth rough bumpy fuzzy shiny matte textured polished grainy glossy weathered rusted",
    "shape": "round square rectangular cylindrical flat long pointed irregular",
    "pattern": "plain striped spotted checkered printed",
    "colour": "black white gray red orange yellow green blue purple pink brown beige silver golden",
    "material": "metal wooden plastic glass fabric leather paper ceramic stone rubber "
    "furry feathered leafy edible",
}
CAPTIONS = [f"a photo of a {word} object." for words in DESCRIPTORS.values() for word in words.split()]


def is_description(name: str) -> bool:
    """Whether a language model has only read these words back: "small", "metallic object"."""
    words = name.split()
    return words[-1] == "object" or set(words) <= {
        word for text in DESCRIPTORS.values() for word in text.split()
    }


def describe(embeddings: Floats, captions: Floats) -> list[dict[str, str]]:
    """For each box, each category's nearest descriptor. `captions` embeds `CAPTIONS`."""
    similarity = embeddings @ captions.T
    described: list[dict[str, str]] = [{} for _ in embeddings]
    start = 0
    for category, text in DESCRIPTORS.items():
        words = text.split()
        for attributes, best in zip(
            described, similarity[:, start : start + len(words)].argmax(axis=1), strict=True
        ):
            attributes[category] = words[best]
        start += len(words)
    return described
