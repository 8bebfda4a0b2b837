import pickle

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from sklearn.svm import LinearSVC

from qlogic import QLogicError
from qlogic.learn import QWLClassifier, QWLVectorizer, RuleClassifier, read_smiles
from tests.learn.samples import molecules

SMILES, Y = map(list, zip(*molecules(), strict=True))


@pytest.mark.parametrize("features", ["element", "element, charge", "all"])
@pytest.mark.parametrize(
    "given",
    [lambda graphs: graphs, list, lambda graphs: pickle.loads(pickle.dumps(list(graphs)))],
    ids=["collection", "list", "pickled"],
)
def test_smiles_are_read_as_the_training_graphs_were(features, given):
    new = ["CCC=O", "CC(=O)[O-]"]  # no training molecule has a charge
    vectorizer = QWLVectorizer(depth=1).fit(given(read_smiles(SMILES, features)[0]))
    expected = vectorizer.transform(read_smiles(new, features)[0]).toarray()
    assert expected.any() and np.array_equal(vectorizer.transform(new).toarray(), expected)


@pytest.mark.parametrize("classifier", [QWLClassifier(depth=1, trees=5), RuleClassifier()])
def test_smiles_are_refused_if_the_training_graphs_do_not_tell_their_features(classifier):
    graphs = [graph.to_networkx() for graph in read_smiles(SMILES, "element")[0]]
    assert classifier.fit(graphs, Y).score(graphs, Y) > 0.9
    with pytest.raises(QLogicError, match="SMILES cannot be read like them"):
        classifier.predict(SMILES)


def test_single_graphs_with_other_atom_features_are_refused():
    (plain,), (full,) = (read_smiles(["CO"], features)[0] for features in ("element", "all"))
    with pytest.raises(QLogicError, match="training used the atom features element,"):
        QWLVectorizer().fit([plain]).transform([full])
    with pytest.raises(QLogicError, match="different atom features"):
        QWLVectorizer().fit([plain, full])


@pytest.mark.parametrize(
    "given",
    [
        lambda smiles: pd.DataFrame({"structure": smiles}),
        lambda smiles: np.array(smiles)[:, None],
        lambda smiles: list(map(Chem.MolFromSmiles, smiles)),
        lambda smiles: pd.DataFrame({"m": [Chem.AddHs(Chem.MolFromSmiles(s)) for s in smiles]}),
        lambda smiles: [
            Chem.MolFromSmiles(s.replace("c1ccccc1", "C1=CC=CC=C1"), False) for s in smiles
        ],
    ],
    ids=["frame", "column", "molecules", "with hydrogens", "not sanitized"],
)
def test_every_form_of_a_molecule_gives_one_table(given):
    expected = QWLVectorizer().fit_transform(SMILES).toarray()
    assert np.array_equal(QWLVectorizer().fit_transform(given(SMILES)).toarray(), expected)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("[H]/N=C/C", "N=CC"),
        ("[2H]C", "C"),
        ("[2H]O[3H]", "O"),
        ("[H:1]N", "N"),
        ("[2H]n1cccc1", "[nH]1cccc1"),
    ],
)
def test_a_hydrogen_is_counted_on_its_atom(written, plain):
    first, second = read_smiles([written, plain])[0]
    assert first == second


def test_a_hydrogen_with_no_atom_to_be_counted_on_is_a_world():
    assert read_smiles(["[H+].[Cl-]", "[H][H]"])[0].sizes.tolist() == [2, 2]


@pytest.mark.parametrize(
    "classifier",
    [QWLClassifier(trees=9), QWLClassifier(depth=1, estimator=LinearSVC()), RuleClassifier()],
)
def test_a_refused_molecule_is_not_trained_on_and_gets_no_prediction(classifier):
    graphs, _ = read_smiles(["C(", *SMILES])
    expected = classifier.fit(SMILES, Y).predict_proba(SMILES)
    probabilities = classifier.fit(graphs, [1, *Y]).predict_proba(graphs)
    assert np.isnan(probabilities[0]).all() and np.array_equal(probabilities[1:], expected)
    assert classifier.predict(list(graphs)).tolist() == [None, *classifier.predict(SMILES)]
    assert classifier.score(graphs, [0, *Y]) == classifier.score(SMILES, Y)


def test_a_refused_molecule_has_no_unseen_share():
    vectorizer, (graphs, _) = QWLVectorizer().fit(["CO"]), read_smiles(["C(", "CO"])
    np.testing.assert_equal(vectorizer.unseen_share(graphs), [np.nan, 0])
    with pytest.warns(UserWarning, match="1 molecule could not be read"):
        vectorizer.transform(graphs)


@pytest.mark.parametrize("dtype", [None, object, "string"])
def test_a_missing_smiles_is_blamed(dtype):
    with pytest.raises(QLogicError, match=r"molecule 2, .*empty"):
        QWLVectorizer().fit(pd.Series(["CCO", "CC", None, "CN"], dtype=dtype))
