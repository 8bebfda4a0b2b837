import pickle

import numpy as np
import pandas as pd
import pytest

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


@pytest.mark.parametrize("dtype", [None, object, "string"])
def test_a_missing_smiles_is_blamed(dtype):
    with pytest.raises(QLogicError, match=r"molecule 2, .*empty"):
        QWLVectorizer().fit(pd.Series(["CCO", "CC", None, "CN"], dtype=dtype))
