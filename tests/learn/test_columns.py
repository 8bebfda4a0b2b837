import pytest

from qlogic import QLogicError

ROWS = range(60)
COLUMNS = {
    "active": [i % 2 for i in ROWS],
    "toxic": [i % 3 // 2 for i in ROWS],
    "rings": [i % 4 for i in ROWS],
    "pic50": [4 + i / 8 for i in ROWS],
    "ic50": [f"{i % 2 * '>'}{i} nM" for i in ROWS],
    "yield": [i * 7 % 101 for i in ROWS],
    "percent": [i % 11 * 10 for i in ROWS],
    "rank": list(ROWS),
    "fingerprint": [f"[{i % 2} 1]" for i in ROWS],
    "source": ["lab"] * 60,
    "stage": [["Train", "dev", "test"][i % 3] for i in ROWS],
    "label_text": [f"x{i}" for i in ROWS],
    "usage": [["Training set", "test_1", "external"][i % 3] for i in ROWS],
    "part": [f"fold{i % 5}" for i in ROWS],
    "val": [4 + i / 8 for i in ROWS],
    "index": [1 + i / 100 for i in ROWS],
    "ki": [f"{i}.5±0.2" for i in ROWS],
    "kd": [f"{i} micromolar (n=3)" for i in ROWS],
}


def text_of(*names):
    """A column that is not listed above holds 0 and 1."""
    columns = [COLUMNS.get(name, COLUMNS["toxic"]) for name in names]
    rows = [["smiles", *names], *(["CO", *row] for row in zip(*columns, strict=True))]
    return "\n".join(",".join(map(str, row)) for row in rows)


NO_TARGETS = ["is_train", "isTest", "split", "scaffold_split", "cv_fold", "Fold 1", "set", "stage"]
NO_TARGETS += ["id", "batch_id", "MolID", "CMPD_CHEMBLID", "label_text"]
NO_TARGETS += ["outer_fold", "train_or_test", "fold_assignment", "is_external", "usage", "part"]


@pytest.mark.parametrize("other", NO_TARGETS)
def test_a_split_or_an_id_is_never_guessed(table, other):
    assert table(text_of(other, "active", "source")).targets == ("active",)
    assert table(text_of(other), target=other).targets == (other,)
    assert table(text_of("pic50", other)).y is None
    with pytest.raises(QLogicError, match="no column of labels"):
        table(text_of(other), labeled=True)
    with pytest.raises(QLogicError, match="'pic50' looks like a measurement"):
        table(text_of("pic50", other), labeled=True)


@pytest.mark.parametrize("name", ["ames_test", "fold_change", "acid", "LIPID", "class_id", "n"])
def test_a_target_may_sound_like_a_split_or_an_id(table, name):
    assert table(text_of("active", name)).targets == ("active", name)


@pytest.mark.parametrize(
    "measured", ["pic50", "ic50", "yield", "rank", "fingerprint", "val", "index", "ki", "kd"]
)
@pytest.mark.parametrize("other", ["rings", "active"])
def test_nothing_is_guessed_beside_another_possible_target(table, measured, other):
    with pytest.raises(QLogicError, match=f"cannot tell .*'{measured}', '{other}'"):
        table(text_of(measured, other))
    assert table(text_of(measured, other), target=other).y.tolist() == COLUMNS[other]


@pytest.mark.parametrize("name", ["pic50", "ic50", "yield", "rank", "percent"])
@pytest.mark.parametrize("is_named", [False, True])
def test_measurements_are_classes_only_on_request(table, name, is_named):
    options = {"target": name} if is_named else {"labeled": True}
    with pytest.raises(QLogicError, match=r"regression target.*as_classes=True"):
        table(text_of(name), **options)
    data = table(text_of(name), as_classes=True, **options)
    assert len(set(data.y.tolist())) == len(set(COLUMNS[name]))
