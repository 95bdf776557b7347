import json
import sqlite3
from contextlib import closing

import pytest
from fakes import load, names_in
from sample_photos import write_sample

pytestmark = pytest.mark.integration


@pytest.fixture
def source(tmp_path):
    """The boxes of the coffee photo, with the cup labelled, and the cat's."""
    path = write_sample(tmp_path)
    document = load(path)
    kept = {
        image["id"] for image in document["images"] if image["file_name"] in ("coffee.png", "chelsea.png")
    }
    document["annotations"] = [box for box in document["annotations"] if box["image_id"] in kept]
    document["annotations"][0]["category_id"] = 1
    document["categories"].append({"id": 1, "name": "cup"})
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(("recipe", "questions"), [("default", 1), ("paper", 3)])
def test_a_served_model_answers_and_every_box_is_named(run_adam, llama_url, source, recipe, questions):
    out = source.with_name("out.json")
    command = ["label", source, "--out", out, "--recipe", recipe, "--llm-url", llama_url]
    no_local_model = "import sys; sys.modules['adam_label.models.list_writer'] = None"

    process = run_adam(*command, prelude=no_local_model)

    assert process.returncode == 0, process.stderr
    with closing(sqlite3.connect(f"{out}.adam")) as repository:
        answers = [json.loads(names) for (names,) in repository.execute("SELECT names FROM answers")]
    assert len(answers) == questions and all(answers)
    cup, *names = names_in(out)
    assert cup == "cup" and "unknown" not in names
    assert recipe == "paper" or names[-1] == "cat"


def test_a_wrong_address_is_one_line_and_no_output(run_adam, llama_url, source):
    out = source.with_name("out.json")

    process = run_adam("label", source, "--out", out, "--llm-url", f"{llama_url}/wrong", "--llm", "any")

    assert process.returncode == 1
    [line] = process.stderr.splitlines()
    assert "404" in line
    assert not out.exists()
