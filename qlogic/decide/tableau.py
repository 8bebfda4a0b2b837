"""The modal part: finds successors for each world, and learns a lemma from each failure."""

import math
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from qlogic.decide.circuit import Circuit, Role
from qlogic.decide.labels import Labeler
from qlogic.errors import UndecidedError
from qlogic.progress import checkpoint

if TYPE_CHECKING:
    from qlogic.decide.census import Censuses

__all__ = ["CENSUS_EFFORT", "Tableau", "World"]

# How many of the latest worlds with a diamond's argument are tried before a new one is made.
REUSE = 8
# Worlds expanded without a failure before the oldest open one is taken up.
DIVE = 64
# The fewest worlds that are expanded between two fresh starts.
LEAST_SHIFT = 1000
# Effort is counted in the literals of expanded labels, and a census takes as long as this many.
CENSUS_EFFORT = 1_000
# The literals in all living labels, which take about a gigabyte.
MAX_LITERALS = 12_000_000


class World:
    """A label that was found for a goal, and for each demand in it, so many of which successors."""

    __slots__ = ("alive", "goal", "label", "open", "parents", "successors")

    def __init__(self, goal: frozenset[int], label: set[int]) -> None:
        self.goal, self.label = goal, label
        self.successors: dict[int, tuple[Role, dict[World, int]]] = {}
        self.parents: list[World] = []
        self.alive = True  # no lemma has refuted it
        self.open = True  # some demand may lack its successors


class Tableau:
    """A graph of worlds, from which those whose demands cannot be met are struck out.

    A world is struck out only by a lemma that holds at all worlds of all models, so a goal without
    a label is unsatisfiable. Any living world may serve as a successor, so cycles need no special
    care: once none is open, the living worlds are a model. There are finitely many goals and
    lemmas, so one or the other comes about. Every world has the `axioms`. Once the `effort` is
    spent, it raises `UndecidedError`.
    """

    def __init__(self, circuit: Circuit, axioms: Iterable[int], effort: int | None) -> None:
        self.doubt: str | None = None  # why a lemma was assumed without proof, if one was
        self._effort = math.inf if effort is None else effort
        self._literals = 0
        self._circuit, self._axioms = circuit, frozenset(axioms)
        self._labeler = Labeler(circuit)
        self._by_goal: dict[frozenset[int], World] = {}
        self._by_argument: dict[int, list[World]] = {}
        self._arguments = set(circuit.diamonds.values())
        self._pending: deque[World] = deque()
        self._cuts: dict[tuple[Role, int, int], int] = {}
        self._censuses: Censuses | None = None

    def search(self, goal: Iterable[int]) -> list[World] | None:
        """The worlds of a model, of which the first has the goal; or None if there is none."""
        goal = self._axioms.union(goal)
        while isinstance(root := self._world(goal), World):
            while root.alive:
                # Now and then start afresh from the root, to drop the worlds that it has lost.
                worlds = _reachable(root)
                self._pending = deque(world for world in worlds if world.open)
                if not self._pending:
                    return worlds
                self._work(root, max(len(worlds), LEAST_SHIFT))
        return None

    def require(self, literal: int, consequence: int) -> None:
        """Learn what follows from a literal at every world, which was proved elsewhere."""
        self._labeler.require(literal, consequence)
        for world in self._by_goal.values():
            if literal in world.label and consequence not in world.label:
                self._strike(world)

    def _work(self, root: World, steps: int) -> None:
        """Expand some worlds, depth first. When nothing fails for long, look somewhere else."""
        pending, calm = self._pending, 0
        while steps and pending and root.alive:
            world = pending.pop()
            wanted = world is root or any(parent.alive for parent in world.parents)
            if not (wanted and world.alive and world.open):
                continue
            checkpoint()
            steps, self._effort = steps - 1, self._effort - len(world.label)
            if self._effort < 0 or self._literals > MAX_LITERALS:
                raise UndecidedError("unknown: the search for a proof or a model grew too large")
            if self._expand(world):
                world.open, calm = False, calm + 1
                if calm % DIVE == 0:
                    pending.rotate(-1)
            else:
                self._strike(world)
                calm = 0

    def _expand(self, world: World) -> bool:
        """Find the successors that a world lacks. On failure, its label cannot come up again."""
        circuit = self._circuit
        demands: dict[Role, list[int]] = {}
        for literal in circuit.demands.keys() & world.label:
            demands.setdefault(circuit.demands[literal], []).append(literal)
        for role, literals in demands.items():
            handed = _handed(world, role)
            counts = circuit.counts.keys() & literals
            if not (self._count if counts else self._witness)(world, role, literals, handed):
                return False
        return True

    def _witness(
        self, world: World, role: Role, diamonds: list[int], handed: dict[int, int]
    ) -> bool:
        """Give each diamond one successor, which obeys all boxes."""
        shared = self._axioms.union(handed)
        for diamond in diamonds:
            if _is_met(world, diamond):
                continue
            argument = self._circuit.diamonds[diamond]
            goal = shared | {argument}
            found: World | list[int]
            for found in (world, *self._by_argument.get(argument, ())[: -REUSE - 1 : -1]):
                if found.alive and argument in found.label and goal <= found.label:
                    break
            else:
                found = self._world(goal)
            if not isinstance(found, World):
                self._labeler.learn([diamond, *{handed[x] for x in found if x in handed}])
                return False
            if not self._attach(world, role, diamond, {found: 1}):
                return False
        return True

    def _count(self, world: World, role: Role, demands: list[int], handed: dict[int, int]) -> bool:
        """Meet all demands along a role with one multiset of successors."""
        from qlogic.decide.census import Censuses, Impossible

        if _is_met(world, first := min(demands)):
            return True
        if self._censuses is None:
            self._censuses = Censuses(self._circuit, self._labeler)
        self._effort -= CENSUS_EFFORT
        shared = self._axioms.union(handed)
        counts = self._circuit.counts
        risks = {(x, demand) for demand in counts.keys() & demands for x in counts[demand].risks}
        # Of an argument that the world has not decided, the worst is assumed.
        own = frozenset(-x if -x in world.label else x for x, _ in risks)
        types = self._censuses.solve(demands, own, shared)
        if isinstance(types, Impossible):
            self.doubt = self.doubt or types.doubt
            boxes = {handed[x] for x in types.given if x in handed}
            self._labeler.learn([*types.demands, *types.own, *boxes])
            for x, demand in sorted(risks):
                if x in types.own and x not in world.label:
                    self._labeler.require(demand, self._circuit.decided(x))
            return False
        successors = {}
        for literals, size in types.items():
            goal = shared | literals
            found = world if goal <= world.label else self._world(goal)
            if not isinstance(found, World):  # a lemma has come to bear since the type was chosen
                return self._count(world, role, demands, handed)
            successors[found] = size
        return self._attach(world, role, first, successors)

    def _attach(self, world: World, role: Role, demand: int, successors: dict[World, int]) -> bool:
        """Add the edges, unless a box at a successor looks back for something that is not here."""
        unmet = {
            (box, literal)
            for above in role.inverse.within
            if above.boxes
            for successor in successors
            for box in above.boxes.keys() & successor.label
            for literal in above.boxes[box]
            if literal not in world.label
        }
        if unmet:
            for box, literal in unmet:
                self._labeler.require(demand, self._cut(role, box, literal))
            return False
        world.successors[demand] = role, successors
        for successor in successors:
            successor.parents.append(world)
            if successor.open:
                self._pending.append(successor)
        return True

    def _cut(self, role: Role, box: int, literal: int) -> int:
        """A valid choice: have the literal, or no successor whose box looks back for it."""
        if (role, box, literal) not in self._cuts:
            barrier, without_box = self._circuit.fresh(1), self._circuit.fresh()
            role.barriers[barrier] = without_box
            self._labeler.learn([without_box, box])
            self._cuts[role, box, literal] = self._circuit.any_of([literal, barrier])
        return self._cuts[role, box, literal]

    def _world(self, goal: frozenset[int]) -> World | list[int]:
        """A living world that has the goal, or literals of the goal that conflict."""
        if (world := self._by_goal.get(goal)) is not None and world.alive:
            return world
        if isinstance(label := self._labeler.label(goal), list):
            return label
        world = self._by_goal[goal] = World(goal, label)
        self._literals += len(label)
        for argument in self._arguments & label:
            self._by_argument.setdefault(argument, []).append(world)
        return world

    def _strike(self, world: World) -> None:
        world.alive = False
        self._literals -= len(world.label)
        for parent in world.parents:
            if parent.alive:
                parent.open = True
                self._pending.append(parent)
        world.label, world.successors, world.parents = set(), {}, []


def _handed(world: World, role: Role) -> dict[int, int]:
    """The literals that a world hands to its successors, each with the box that does so."""
    handed = {role.barriers[barrier]: barrier for barrier in role.barriers.keys() & world.label}
    for above in role.within:
        for box in above.boxes.keys() & world.label:
            for literal in above.boxes[box]:
                handed[literal] = box
    return handed


def _is_met(world: World, demand: int) -> bool:
    return demand in world.successors and all(found.alive for found in world.successors[demand][1])


def _reachable(root: World) -> list[World]:
    worlds, seen = [root], {root}
    for world in worlds:
        for _, successors in world.successors.values():
            for successor in successors:
                if successor.alive and successor not in seen:
                    seen.add(successor)
                    worlds.append(successor)
    return worlds
