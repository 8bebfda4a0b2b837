"""Splits by scaffold, by group and by column, and targets that are measurements."""

import numpy as np
import pytest

from qlogic.errors import ArgumentError, FormatError, QLogicError
from qlogic.learn import Dataset, load_dataset
from qlogic.learn.data.scaffolds import scaffold_split
from qlogic.learn.folds import stratified_folds
from qlogic.learn.labeled import Labeled


@pytest.fixture
def table(tmp_path):
    def write(smiles=None, **columns):
        count = len(next(iter(columns.values())))
        columns = {"smiles": smiles or ["C" * n for n in range(1, count + 1)]} | columns
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / "t.tsv").write_text("\n".join("\t".join(map(str, row)) for row in rows))
        return tmp_path / "t.tsv"

    return write


def splits(data, folds=3):
    return Labeled.of(data, []).splits(folds, seed=0)


def test_large_scaffolds_go_first_and_then_the_later_ones():
    split = scaffold_split(np.array([1, 2, 3, -1, 0, 0, 0, 0, 0, 0, 0]))
    assert [part.tolist() for part in split] == [[2, 4, 5, 6, 7, 8, 9, 10], [1], [0]]


def test_no_scaffold_is_on_both_sides(table):
    rings = [f"{chain}C1{'C' * n}C1" for chain in ("", "O") for n in range(1, 11)]
    data = load_dataset(table([*rings, "C1C"], y=[0, 1] * 10 + [0]), split="scaffold")
    [split] = splits(data)
    assert [set(part % 10) for part in split] == [set(range(2, 10)), {1}, {0}]
    assert data.protocol([split]) == "scaffold split, 16 to train and 2 to test"
    assert data.graphs[split.train].groups.tolist() == [*range(2, 10)] * 2
    with pytest.raises(ArgumentError, match="1 scaffold, too few"):
        load_dataset(table(y="0101"), split="scaffold")


@pytest.mark.parametrize("name", ["ogbg_molesol", "ogbg_molbace"])
def test_the_scaffold_split_is_that_of_ogb(data, name):
    own, ours = (
        load_dataset(data / "molecules" / name, measured=True, split=split).split
        for split in (None, "scaffold")
    )
    assert [sorted(part) for part in own] == [part.tolist() for part in ours]


@pytest.mark.parametrize("seed", range(20))
def test_folds_keep_groups_whole_and_test_each_row_once(seed):
    rng = np.random.default_rng(seed)
    codes, groups = rng.integers(0, 3, (40, 1)), rng.integers(0, 2 + seed, 40)
    folds = stratified_folds(codes, 5, seed, groups)
    assert len(folds) == min(5, len(set(groups)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def test_groups_are_stratified_where_they_can_be():
    codes = np.repeat([0] * 8 + [1] * 4, 2)[:, None]
    folds = stratified_folds(codes, 4, 0, np.arange(24) // 2)
    assert [codes[test, 0].tolist() for _, test in folds] == [[0, 0, 0, 0, 1, 1]] * 4


def test_a_column_of_groups_is_no_target(table):
    path = table(Site="001101", y="010101")
    data = load_dataset(path, group_column="site")
    assert data.targets == ("y",)
    assert sorted(split.test.tolist() for split in splits(data)) == [[0, 1, 4], [2, 3, 5]]
    assert data.protocol(splits(data)) == "2-fold cross-validation grouped by column 'site'"
    with pytest.raises(ArgumentError, match="cannot be a target"):
        load_dataset(path, group_column="site", target="Site")
    with pytest.raises(ArgumentError, match="none can be held out"):
        splits(Dataset.from_graphs(["C", "N"], [0, 1], groups=["a", "a"]))


@pytest.mark.parametrize(
    ("name", "cells", "tests"),
    [
        ("part", ["Train", "test set", "val", "", "training"], [[1]]),
        ("is_train", ["TRUE", "false", "1", "0", ""], [[1, 3]]),
        ("isTest", "01010", [[1, 3]]),
        ("k", ["fold 2", "fold 10", "fold 2", "fold 1", ""], [[3], [0, 2], [1]]),
    ],
)
def test_a_column_gives_parts_or_folds(table, name, cells, tests):
    data = load_dataset(table(y="01101", **{name: cells}), split_column=name)
    assert [split.test.tolist() for split in splits(data)] == tests
    unlisted = {row for row, cell in enumerate(cells) if not cell}
    assert not any(unlisted & set(split.train) for split in splits(data))
    assert f"column {name!r}" in data.protocol(splits(data))


@pytest.mark.parametrize(
    ("cells", "asked", "message"),
    [
        (["train", "tset", "test"], {"split_column": "c"}, "line 3: the column 'c' has 'tset'"),
        (["train", "val", "train"], {"split_column": "c"}, "no row as test"),
        ("111", {"split_column": "c"}, "2 to 100 folds"),
        (["a", "", "b"], {"group_column": "c"}, "line 3: the column 'c' is empty"),
        ("123", {"split_column": "c", "group_column": "g"}, "parts rows 0 and 2"),
        ("123", {"split_column": "c", "split": "scaffold"}, "two splits"),
        ("123", {"group_column": "lab"}, "no column 'lab'"),
    ],
)
def test_a_division_that_cannot_be_is_refused(table, cells, asked, message):
    with pytest.raises(QLogicError, match=message):
        load_dataset(table(y="010", c=cells, g="aba"), target="y", **asked)


@pytest.mark.parametrize(
    "cells", [["-1.5", "NA", "1,200.25"], ["−1,5", "", "1.200,25"], ["-15e-1", "?", "1200.25"]]
)
def test_measurements_in_any_notation(table, cells):
    path = table(id="123", kind="aab", fold="121", y=cells)
    data = load_dataset(path, measured=True)
    assert (data.targets, data.metric, data.usable.tolist()) == (("y",), "rmse", [0, 2])
    assert data.labels(data.usable)["y"].tolist() == [-1.5, 1200.25]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", ">10"], "line 3: '>10' in 'y' is not a plain number"),
        (["1.5", "2.5", "3,5"], "line 4"),
        (["1,200", "3"], "decimal comma"),
        (["1.5", "1e999"], "too large"),
    ],
)
def test_an_unclear_measurement_is_refused(table, cells, message):
    with pytest.raises(FormatError, match=message):
        load_dataset(table(y=cells), measured=True)


def test_the_whole_column_decides_what_a_point_means(table):
    assert load_dataset(table(y=["1.000", "２,５"]), measured=True).y.tolist() == [1000, 2.5]
    assert load_dataset(table(y=["1.000", "２．５"]), measured=True).y.tolist() == [1, 2.5]


def test_one_of_two_measurements_is_not_guessed(table):
    path = table(a=[0.5, 1], b=[2.5, ""])
    with pytest.raises(ArgumentError, match="cannot tell which column"):
        load_dataset(path, measured=True)
    both = load_dataset(path, measured=True, target=["b", "a"])
    assert np.array_equal(both.y, [[2.5, 0.5], [np.nan, 1]], equal_nan=True)
    with pytest.raises(FormatError, match="qlogic regress"):
        load_dataset(path, target="a")
