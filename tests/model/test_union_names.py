import pickle

import numpy as np
import pytest

import qlogic as ql
from qlogic.model.union import disjoint_union, pointed_union

MODELS = ql.KripkeModel(["w", (0, 1)], [("w", "w")]), ql.KripkeModel.from_arrays(3, [0], [2])


def test_a_pointed_union_is_the_disjoint_union():
    union, indices = pointed_union([MODELS[0].at("w"), MODELS[1].at(2)])
    names = (0, "w"), (0, (0, 1)), (1, 0), (1, 1), (1, 2)
    assert union == disjoint_union(*MODELS) == pickle.loads(pickle.dumps(union))
    assert (indices, union.worlds, repr(union.worlds)) == ([0, 4], names, repr(names))
    for place in [*range(-5, 5), np.int32(3), slice(1, None, 2)]:
        assert union.worlds[place] == names[place]
    assert list(map(union.index, names)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("world", ["w", "0w", [0, "w"], (1, "w"), (-1, 0), (2, 0), (0,), (0, [])])
def test_other_names_are_no_worlds(world):
    union, _ = pointed_union([MODELS[0].at("w"), MODELS[1].at(2)])
    with pytest.raises(ql.ModelError, match="there is no world"):
        union.index(world)
