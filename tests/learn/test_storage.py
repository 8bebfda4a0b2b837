import io
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from qlogic import FormatError, Logic, QLogicError, Quantifier
from qlogic.learn import QWLClassifier
from tests.learn.samples import planted

# Written by version 1 of the format, and never to be written again: it must always open.
VERSION_1 = Path(__file__).with_name("classifier_v1.qlc")
GRAPHS, Y = planted("p & <majority>q", 30)


def test_a_file_of_version_1_still_opens_and_predicts():
    classifier = QWLClassifier.load(VERSION_1)
    assert (str(classifier.logic_), classifier.depth_) == ("some, majority", 2)
    assert classifier.vectorizer_.featurization_.atom_features == ("element",)
    new = ["CCCCC=O", "CCCCCO", "BrCC(=O)O"]
    assert classifier.predict(new).tolist() == ["carbonyl", "other", "carbonyl"]
    assert classifier.predict_proba(new)[:, 0] == pytest.approx([1.0, 0.125, 1.0])


@pytest.mark.parametrize(
    ("logic", "y"),
    [
        ("graded", Y * 2 - 1),
        ("ratio(3), {k % 2 == 1}", np.array(["no", "sí"])[Y]),
        (Logic([Quantifier("third", "3*k >= n"), "more"]), np.column_stack([Y, 1 - Y])),
        ("basic", Y.astype(bool)),
    ],
)
def test_a_saved_classifier_predicts_the_same(tmp_path, logic, y):
    saved = QWLClassifier(logic, 2, trees=10).fit(GRAPHS, y)
    saved.save(tmp_path / "model")
    loaded, (new, _) = QWLClassifier.load(tmp_path / "model"), planted("p", 10, seed=1)
    assert np.array_equal(loaded.predict_proba(new), saved.predict_proba(new))
    assert repr(loaded.predict(new).tolist()) == repr(saved.predict(new).tolist())
    assert loaded.logic_ == saved.logic_
    assert loaded.vectorizer_.formula(-1) is saved.vectorizer_.formula(-1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"logic": Quantifier("half", lambda n, k: 2 * k >= n)}, "Python code"),
        ({"estimator": GaussianNB()}, "default forest"),
    ],
)
def test_what_needs_code_is_refused_and_the_old_file_stays(tmp_path, options, message):
    (path := tmp_path / "model").write_text("old")
    with pytest.raises(QLogicError, match=message):
        QWLClassifier(depth=1, trees=2, **options).fit(GRAPHS, Y).save(path)
    assert path.read_text() == "old"


def rewritten(path, changes):
    """The file of version 1 with some members changed, or left out where the change gives None."""
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name in changes and name.endswith(".npy"):
                array = changes[name](np.load(io.BytesIO(content)))
                np.save(stream := io.BytesIO(), array)
                content = None if array is None else stream.getvalue()
            elif name in changes:
                content = json.dumps(json.loads(content) | changes[name])
            if content is not None:
                new.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("header.json", {"version": 3}, "upgrade qlogic"),
        ("header.json", {"format": "other"}, "not a saved classifier"),
        ("header.json", {"classes": ["a", "b", "c"]}, "do not match the classes"),
        ("header.json", {"classes": ["b", 1]}, "its classes"),
        ("header.json", {"logic": ["nonsense"]}, "nonsense"),
        ("header.json", {"featurization": {}}, "lacks 'atom_features'"),
        ("forest/children.npy", np.zeros_like, "leads back"),
        ("forest/children.npy", lambda a: a + 10**6, "nowhere"),
        ("forest/columns.npy", lambda a: a * 10**6, "column that the table lacks"),
        ("forest/roots.npy", lambda a: a - 1, "root"),
        ("forest/thresholds.npy", lambda a: a[1:], "different lengths"),
        ("forest/shares.npy", lambda a: a * np.nan, "not probabilities"),
        ("forest/roots.npy", lambda a: None, "must have the arrays"),
        ("types.npy", lambda a: a + 10**6, "not types"),
        ("types.npy", lambda a: a.astype(object), "not the numbers"),
        ("vocabulary/color_1.npy", lambda a: a + 10**6, "vocabulary is damaged"),
    ],
)
def test_damage_is_named(tmp_path, member, change, message):
    with pytest.raises(FormatError, match=message):
        QWLClassifier.load(rewritten(tmp_path / "model", {member: change}))


def test_random_damage_is_an_error_or_harmless(tmp_path):
    rng, whole, path = random.Random(0), VERSION_1.read_bytes(), tmp_path / "model"
    expected, refused = QWLClassifier.load(VERSION_1).predict_proba(["CC=O"]), 0
    for trial in range(120):
        at = rng.randrange(len(whole))
        rest = bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :] if trial % 4 else b""
        path.write_bytes(whole[:at] + rest)
        try:
            assert np.array_equal(QWLClassifier.load(path).predict_proba(["CC=O"]), expected)
        except QLogicError:
            refused += 1
    assert refused > 60


def test_any_wrong_number_is_an_error_or_gives_probabilities(tmp_path):
    rng = random.Random(0)

    def spoil(array):
        array.flat[rng.randrange(array.size)] = rng.choice([0, 1, 2, 5, 100])
        return array

    for name in 4 * [n for n in zipfile.ZipFile(VERSION_1).namelist() if n.endswith(".npy")]:
        try:
            loaded = QWLClassifier.load(rewritten(tmp_path / "model", {name: spoil}))
            assert loaded.predict_proba(["CC=O", "c1ccccc1N"]).sum() == pytest.approx(2)
        except QLogicError:
            continue
