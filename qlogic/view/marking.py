"""The evidence for a formula's verdict, as marks on a picture's worlds and edges."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from qlogic.logic import (
    WORLD,
    Announcement,
    Box,
    Fixpoint,
    Formula,
    Modality,
    Mu,
    Not,
    Scope,
    Term,
    Variable,
)
from qlogic.model.arrays import Ints
from qlogic.semantics.local import is_sentence
from qlogic.semantics.structure import CONNECTIVES
from qlogic.semantics.terms import is_single_step
from qlogic.view.claims import FIRST_STEPS, LAST_STEPS, MAX_BRANCHES, Claim, Reasons, Setting
from qlogic.view.excerpt import Excerpt
from qlogic.view.fixpoint_reasons import stages_of
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, FAINT, HIGHLIGHT, INK, PALE, TRACE, WARM, WHITE
from qlogic.view.picture import Key, Line, Node, Panel, Tag
from qlogic.view.reasons import reasons
from qlogic.view.wording import formula_line, shown, truth

__all__ = ["Layer", "Marking", "legend_of", "unnegated"]

MAX_NEEDED = 2 * MAX_BRANCHES
# One picture looks into no more than these.
MAX_CLAIMS = 100
MAX_ANNOUNCEMENTS = 20

_YES, _NO, _REMOVED = Tag("✓", ACCENT), Tag("✗", WARM), Tag("!", FAINT)


class Layer(NamedTuple):
    """Some worlds, by index, that get a tag, a fill or both.

    The legend gives its `meaning` if one of them is in the picture, or if it is `always_listed`.
    """

    worlds: Ints
    meaning: str = ""
    tag: Tag | None = None
    fill: str | None = None
    always_listed: bool = False
    latex: str | None = None


@dataclass
class Marking:
    """The marks on one model. `needed` has the worlds that an excerpt of it must keep."""

    layers: list[Layer] = field(default_factory=list)
    captions: list[Line] = field(default_factory=list)
    needed: list[int] = field(default_factory=list)
    _traced: list[Ints] = field(default_factory=list)
    _stages: tuple[Ints, str] | None = None

    def add_evidence(self, claim: Claim) -> None:
        """What the outermost operator's verdict rests on, after any announcements."""
        claim = unnegated(claim)
        for _ in range(MAX_ANNOUNCEMENTS):
            if not isinstance(claim.formula, Announcement):
                break
            self.add_removed(claim)
            if not claim.about(claim.formula.children[0]).holds:
                return
            claim = unnegated(reasons(claim).grounds[-1])
        if isinstance(claim.formula, Modality):
            found = reasons(claim)
            self._add_walks(claim.setting, found)
            self._add_counted(claim, claim.formula, found)
        elif isinstance(claim.formula, Fixpoint):
            found = reasons(claim)
            self._add_walks(claim.setting, found)
            if found.support is None:
                self.add_stages(claim)
            else:
                worlds = claim.setting.kept[found.support]
                self.layers.append(Layer(worlds, "self-supporting set", fill=HIGHLIGHT))
            if found.path is None:
                self.needed += islice(_worlds_met(claim), MAX_NEEDED)
        self.add_witnesses(claim)

    def add_path(self, claim: Claim) -> None:
        """Only the path or the cycle, if the formula is a fixpoint or a modality along a term."""
        node = claim.formula
        if isinstance(node, Fixpoint) or isinstance(getattr(node, "relation", None), Term):
            self._add_walks(claim.setting, reasons(claim))

    def add_stages(self, claim: Claim) -> None:
        node = claim.formula
        assert isinstance(node, Fixpoint)
        stages = np.zeros(len(claim.setting.whole.worlds), dtype=np.int64)
        stages[claim.setting.kept] = stages_of(claim)
        verb = "enters" if isinstance(node, Mu) else "leaves"
        self._stages = stages, f"{verb} {shown(node.variable)} at stage n"

    def add_removed(self, claim: Claim) -> None:
        news = claim.about(claim.formula.children[0])
        removed = claim.setting.kept[~claim.setting.evaluator(news.closed)]
        self.layers.append(Layer(removed, "removed by an announcement", _REMOVED))

    def add_witnesses(self, claim: Claim) -> None:
        """One assignment: for each variable, the first value that settles a quantifier over it."""
        taken, pending = set() if is_sentence(claim.formula) else {WORLD}, [claim]
        for _ in range(MAX_CLAIMS):
            if not pending:
                return
            node = (claim := pending.pop()).formula
            if type(node) in CONNECTIVES and node.depth:
                pending += reversed(reasons(claim).grounds)
            elif isinstance(node, Modality) and isinstance(node.relation, Variable):
                name = node.relation.name
                if name not in taken and (witness := reasons(claim).witness):
                    world = claim.setting.kept[[witness.assignment[name]]]
                    tag = Tag(shown(name, 8), INK)
                    self.layers.append(Layer(world, f"witness for {shown(name)}", tag))
                    self.needed += world.tolist()
                    taken.add(name)
                    pending.append(witness)

    def panel(
        self,
        part: Excerpt,
        options: Options,
        caption: str,
        paint: Callable[[int, Node], Node] = lambda index, node: node,
    ) -> Panel:
        """The excerpt with these marks. `paint` has the last word on each node."""
        members = [set(self._visible(layer, part).tolist()) for layer in self.layers]

        def mark(index: int, node: Node) -> Node:
            layers = [self.layers[i] for i, worlds in enumerate(members) if index in worlds]
            tags = [layer.tag for layer in layers if layer.tag]
            if self._stages and (stage := self._stages[0][index]):
                tags.append(Tag(f"{stage:,}", WARM))
            fill = [node.fill, *(layer.fill for layer in layers if layer.fill)][-1]
            return paint(index, replace(node, tags=tuple(dict.fromkeys(tags)), fill=fill))

        panel = part.panel(options, [Line(caption), *self.captions], mark)
        place = {index: i for i, index in enumerate(part.indices)}
        steps = {
            (place[tail], place[head])
            for pairs in self._traced
            for tail, head in pairs[np.isin(pairs, part.indices).all(axis=1)].tolist()
        }
        edges = (
            edge._replace(color=TRACE)
            if edge[:2] in steps or (edge.heads != 1 and edge[1::-1] in steps)
            else edge
            for edge in panel.edges
        )
        return replace(panel, edges=tuple(edges))

    def keys(self, part: Excerpt) -> Iterator[Key]:
        """The legend for the marks that can be seen in the excerpt."""
        for layer in self.layers:
            if layer.meaning and (layer.always_listed or len(self._visible(layer, part))):
                yield Key(layer.tag or Tag("", layer.fill or WHITE), layer.meaning, layer.latex)
        if self._stages and self._stages[0][list(part.indices)].any():
            yield Key(Tag("n", WARM), self._stages[1])

    @staticmethod
    def _visible(layer: Layer, part: Excerpt) -> Ints:
        return layer.worlds[np.isin(layer.worlds, part.indices)]

    def _add_walks(self, setting: Setting, found: Reasons) -> None:
        for name, walk in ("path", found.path), ("cycle", found.cycle):
            if walk and len(walk.relations):
                worlds = setting.kept[walk.worlds]
                pairs = np.column_stack([worlds[:-1], worlds[1:]])
                self._traced.append(np.where(walk.backward[:, None], pairs[:, ::-1], pairs))
                steps = setting.path(walk).text(("−", "→", "←"))
                self.captions.append(Line(f"{name}: {steps}", "note"))
                if len(worlds) > MAX_NEEDED:
                    worlds = np.append(worlds[: FIRST_STEPS + 1], worlds[-LAST_STEPS - 1 :])
                self.needed += worlds.tolist()

    def _add_counted(self, claim: Claim, node: Modality, found: Reasons) -> None:
        assert found.counted is not None
        domain, wide = claim.setting.kept[found.counted], len(node.children) > 1
        self.layers.append(Layer(domain, fill=PALE))
        for i, (argument, holds) in enumerate(zip(node.children, found.arguments, strict=True)):
            text, _, latex = formula_line(argument, 12)
            marks = [(True, Tag(str(i + 1), ACCENT) if wide else _YES, HIGHLIGHT)]
            for value, tag, fill in marks if wide else [*marks, (False, _NO, None)]:
                meaning, source = f"{text} {truth(value)}", rf"{latex}\text{{ {truth(value)}}}"
                self.layers.append(Layer(domain[holds == value], meaning, tag, fill, latex=source))
        if found.path and len(found.path.relations) > 1:
            return
        if len(domain) > MAX_NEEDED:
            if isinstance(node.relation, Term) and not is_single_step(node.relation):
                return
            # Those that count come first. Of all the worlds there are, only they say anything.
            counts = found.arguments[0] != isinstance(node, Box)
            local = not (node.relation is Scope.ALL_WORLDS or isinstance(node.relation, Variable))
            domain = np.append(domain[counts], domain[~counts & local])[:MAX_BRANCHES]
        self.needed += domain.tolist()


def legend_of(markings: Sequence[Marking], parts: Sequence[Excerpt]) -> list[Key]:
    pairs = zip(markings, parts, strict=True)
    return list(dict.fromkeys(key for marking, part in pairs for key in marking.keys(part)))


def unnegated(claim: Claim) -> Claim:
    """The claim about what lies under the formula's leading negations."""
    formula: Formula = claim.formula
    while isinstance(formula, Not):
        formula = formula.children[0]
    return claim.about(formula)


def _worlds_met(claim: Claim) -> Iterator[int]:
    """The worlds that a claim's account speaks of, nearest first."""
    pending, met = deque([claim]), set()
    seen: set[Hashable] = set()
    while pending and len(seen) < MAX_CLAIMS:
        claim = pending.popleft()
        if (world := claim.setting.kept.item(claim.world)) not in met:
            met.add(world)
            yield world
        if claim.key not in seen:
            seen.add(claim.key)
            pending += reasons(claim).grounds
