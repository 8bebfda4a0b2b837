"""From graphs and a logic to their frame: one constructor for each kind of `with`."""

from collections.abc import Callable, Sequence

import numpy as np

from qlogic.frame.assignments import Assignments
from qlogic.frame.atomic_types import atomic_types
from qlogic.frame.frames import Frame
from qlogic.frame.neighborhoods import Adjacency, Block, gather
from qlogic.frame.terms import TermSets
from qlogic.frame.weak_steps import silently_equal, weak_blocks
from qlogic.logic import Converse, Logic, Scope, Term, Variable
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, pack_edges, pack_labels

__all__ = ["frame_of", "looks_only_forward"]


def frame_of(
    graphs: KripkeModel | GraphCollection,
    logic: Logic,
    *,
    uniform: bool = False,
    bisimilarity: Callable[[Frame], Ints] | None = None,
) -> Frame:
    """The frame on which the logic is plain modal logic with its quantifiers.

    With `uniform`, how a relation is written and whether it is shared depend on the logic alone,
    so that the frames of different graphs can be compared.

    If the logic's only quantifier is `some`, the caller may pass a function that numbers the
    bisimilar points of a frame. The model is then contracted before any closure is taken.

    >>> frame = frame_of(KripkeModel("abc", [("a", "b")]), Logic("basic with converse, global"))
    >>> [members.tolist() for members in frame.neighborhoods_at(1).values()]
    [[0], [0, 1, 2]]
    """
    graphs = _as_collection(graphs)
    if logic.modalities.variables:
        return _of_assignments(graphs, logic.modalities.variables)
    hidden = logic.modalities.hidden
    if not uniform:  # a formula need not mention hidden relations that have no edges
        hidden = tuple(name for name in hidden if name in graphs.union.relation_ids) or hidden[:1]
    contracted, point_of = graphs, None
    if bisimilarity and not logic.is_plain and looks_only_forward(logic):
        contracted, point_of = _contracted(graphs.union, logic, bisimilarity)
    blocks = _blocks(contracted, logic, hidden, uniform)
    ids, sets = contracted.union.labels
    return Frame(ids, sets, *gather(blocks, len(ids)), graphs=graphs, point_of=point_of)


def looks_only_forward(logic: Logic) -> bool:
    """Whether the truth of its formulas at a world depends only on what paths from it reach."""
    modalities, pending = logic.modalities, list(logic.modalities.terms)
    while pending:
        match term := pending.pop():
            case Converse() | Scope.ALL_WORLDS:
                return False
            case Term():
                pending += term.parts
    return not (modalities.converse or modalities.everywhere or modalities.variables)


def _blocks(
    graphs: GraphCollection, logic: Logic, hidden: Sequence[str], uniform: bool
) -> list[Block]:
    modalities, blocks = logic.modalities, list[Block]()
    for backward in (False, True) if modalities.converse else (False,):
        if hidden:
            blocks += weak_blocks(graphs.union, hidden, backward=backward, may_share=not uniform)
        else:
            blocks.append(_converse(graphs.union) if backward else _stored(graphs.union))
    if modalities.everywhere or Scope.ALL_WORLDS in modalities.terms:
        blocks.append(_global(graphs))
    for term in modalities.terms:
        if term is not Scope.ALL_WORLDS:
            new = TermSets(graphs.union, term).along(term).block(term)
            alike = (old for old in blocks if (old.row_of is None) == (new.row_of is None))
            if not any(term in old.relations for old in alike):
                blocks.append(new)
    return blocks


def _stored(model: KripkeModel) -> Block:
    return Block(model.relations, Adjacency.of(*model.adjacency[:3]))


def _converse(model: KripkeModel) -> Block:
    edges = model.adjacency
    reverse = pack_edges(len(model.worlds), edges.targets, edges.sources(), *edges[2:])
    terms = [Converse(Scope.ANY_EDGE if name is None else name) for name in reverse.names]
    return Block(terms, Adjacency.of(*reverse[:3]))


def _global(graphs: GraphCollection) -> Block:
    rows = Adjacency.of(graphs.offsets, np.arange(len(graphs.union.worlds), dtype=np.int32))
    return Block([Scope.ALL_WORLDS], rows, rows.sources())


def _of_assignments(graphs: GraphCollection, count: int) -> Frame:
    assignments = Assignments(graphs, count)
    return Frame(
        *atomic_types(assignments),
        relations=tuple(map(Variable, assignments.variables)),
        own=Adjacency.of(np.zeros(assignments.size + 1, np.int64), np.zeros(0, np.int32)),
        shared=assignments.neighborhoods(),
        variables=assignments.variables,
        graphs=graphs,
        point_of=assignments.of_worlds(),
        assignments=assignments,
    )


def _contracted(
    model: KripkeModel, logic: Logic, bisimilarity: Callable[[Frame], Ints]
) -> tuple[GraphCollection, Ints]:
    """A smaller model that no formula of the logic tells from this one, and each world's image."""
    image: Ints = np.arange(len(model.worlds))
    if not logic.modalities.terms:  # which could count hidden steps
        image = silently_equal(model, logic.modalities.hidden)
        model = _quotient(model, image, logic.modalities.hidden)
    classes = bisimilarity(frame_of(model, logic.plain))
    return _as_collection(_quotient(model, classes)), classes[image]


def _quotient(model: KripkeModel, classes: Ints, loopless: Sequence[str] = ()) -> KripkeModel:
    """A world for each class of equally labeled worlds. The `loopless` relations get no loops."""
    count, edges = int(classes.max(initial=-1)) + 1, model.adjacency
    labels = np.empty(count, dtype=np.int32)
    labels[classes] = model.labels.ids
    sources, targets = classes[edges.sources()], classes[edges.targets]
    may_loop = np.array([name not in loopless for name in edges.names], dtype=bool)
    kept = (sources != targets) | may_loop[edges.relations]
    adjacency = pack_edges(count, sources[kept], targets[kept], edges.relations[kept], edges.names)
    return KripkeModel.from_packed(range(count), pack_labels(labels, model.labels.sets), adjacency)


def _as_collection(graphs: KripkeModel | GraphCollection) -> GraphCollection:
    if isinstance(graphs, GraphCollection):
        return graphs
    return GraphCollection(graphs, np.array([0, len(graphs.worlds)], dtype=np.int64))
