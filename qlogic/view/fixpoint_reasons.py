"""Why a fixpoint holds or fails at a world.

That a `mu` holds, or a `nu` fails, is settled at some stage of the iteration, and rests only on
earlier stages. That a `nu` holds, or a `mu` fails, may rest on itself.
"""

from dataclasses import replace

import numpy as np

from qlogic.errors import counted
from qlogic.logic import Fixpoint, Mu, SetVariable
from qlogic.model.arrays import Ints
from qlogic.semantics import Given
from qlogic.semantics.unfolding import Unfolding
from qlogic.semantics.walks import Walk
from qlogic.view.claims import MAX_BRANCHES, Binding, Claim, Reasons
from qlogic.view.wording import brief, shown, truth

__all__ = ["fixpoint_reasons", "may_rest_on_itself", "resolved", "shortest_path", "stages_of"]


def resolved(claim: Claim) -> Claim:
    """A claim about a set variable, as one about its fixpoint at that world. Any other as it is."""
    if not isinstance(claim.formula, SetVariable):
        return claim
    binder = claim.bindings[claim.formula.name].binder
    return binder.about(binder.formula, binder.setting.place(claim.setting, claim.world))


def may_rest_on_itself(claim: Claim) -> bool:
    return isinstance(claim.formula, Fixpoint) and isinstance(claim.formula, Mu) != claim.holds


def stages_of(claim: Claim) -> Ints:
    """The stage at which each world enters the claim's `mu`, or leaves its `nu`; or else 0."""
    setting, fixpoint = claim.setting, claim.closed
    assert isinstance(fixpoint, Fixpoint)
    return setting.once(("stages", fixpoint), lambda: setting.evaluator.stages(fixpoint))


def fixpoint_reasons(asked: Claim) -> Reasons:
    """The reasons for a fixpoint or, more briefly, for its variable."""
    claim = resolved(asked)
    assert isinstance(claim.formula, Fixpoint)
    explain = _self_supporting if may_rest_on_itself(claim) else _by_stages
    return explain(claim, claim.formula, first=claim is asked)


def _by_stages(claim: Claim, node: Fixpoint, first: bool) -> Reasons:
    stages, name, least = stages_of(claim), shown(node.variable), isinstance(node, Mu)
    stage, world = stages.item(claim.world), shown(claim.setting.name(claim.world))
    sentences = [f"{world} {'enters' if least else 'leaves'} {name} at stage {stage:,}."]
    if first:
        start = "empty, and gains" if least else "with all worlds, and loses"
        change = f"{counted((stages > 0).sum(), 'world')} in {counted(stages.max(), 'stage')}"
        sentences.insert(0, f"{name} starts {start} {change}.")
        unfolding = _unfolding(claim, node)
        walks = None if unfolding.branches else unfolding.walks
        if walks and (path := walks.shortest(claim.world, unfolding.ends)):
            return _along(claim, unfolding, Reasons(sentences, path=path, stage=stage))
    earlier = np.flatnonzero((stages > 0) & (stages < stage))
    if stage == 1:
        value = "is empty." if least else "has all worlds."
    else:
        value = f"{'has' if least else 'lacks'} only the {counted(len(earlier), 'world')} of "
        value += f"earlier stages{claim.setting.listed(earlier)}"
    sentences.append(f"The body {truth(least)} there when {name} {value}")
    return Reasons(sentences, [_body(claim, node, stage)], stage=stage)


def _self_supporting(claim: Claim, node: Fixpoint, first: bool) -> Reasons:
    setting, name, value = claim.setting, shown(node.variable), claim.holds
    verb = "leaves" if value else "enters"
    found = Reasons([f"{shown(setting.name(claim.world))} never {verb} {name}."])
    if not first:
        return replace(found, grounds=[_body(claim, node, None)])
    unfolding = _unfolding(claim, node)
    if (walks := unfolding.walks) is None:
        found.support = np.flatnonzero(setting.evaluator(claim.closed) == value)
    else:
        found.support = walks.reached(claim.world)
        found.path, found.cycle = walks.lasso(claim.world) or (None, None)
        found.path = found.path or walks.shortest(claim.world, unfolding.ends)
        if found.path and not unfolding.branches:
            return _along(claim, unfolding, found)
    found.sentences.append(
        f"It is in a self-supporting set of {counted(len(found.support), 'world')}"
        f"{setting.listed(found.support)} The body {truth(value)} at each of them, as long as "
        f"{name} {truth(value)} at all of them."
    )
    if found.cycle:
        found.sentences.append(f"One cycle of support is {setting.path(found.cycle)}.")
    elif found.path and len(found.path.relations):
        found.sentences.append(f"One line of support ends: {setting.path(found.path)}.")
    return replace(found, grounds=[_body(claim, node, None)])


def _unfolding(claim: Claim, node: Fixpoint) -> Unfolding:
    setting = claim.setting
    return setting.once(
        ("unfolding", node, claim.closed, claim.holds),
        lambda: Unfolding(setting.evaluator, node, claim.holds, claim.sets),
    )


def _body(claim: Claim, node: Fixpoint, stage: int | None) -> Claim:
    """The body, with its variable as it is before this stage, or else at the end."""
    setting = claim.setting

    def atom() -> Given:
        if stage is None:
            return Given(node.variable, setting.evaluator(claim.closed), setting.graphs)
        changed = (stages_of(claim) > 0) & (stages_of(claim) < stage)
        return Given(node.variable, changed == isinstance(node, Mu), setting.graphs)

    binding = Binding(setting.once(("atom", claim.closed, stage), atom), claim)
    return replace(claim.about(node.body), bindings={**claim.bindings, node.variable: binding})


def _along(claim: Claim, unfolding: Unfolding, found: Reasons) -> Reasons:
    """Complete the reasons where a path, or a path to a cycle, is the whole proof."""
    setting, path, cycle = claim.setting, found.path, found.cycle
    assert path is not None
    if cycle:
        if len(path.relations):
            found.sentences.append(f"It leads to a cycle in {_steps(claim, path)}.")
        found.sentences.append(
            f"The body unfolds forever around a cycle of {_steps(claim, cycle)}."
        )
    else:
        state, world = path.visits[-1].tolist()
        goal = claim.about(unfolding.goals[state], world)
        found.sentences.append(shortest_path(goal, path))
        found.grounds += [goal] if goal.needs_reasons else []
    visits = np.concatenate([path.visits, cycle.visits]) if cycle else path.visits
    for state, (guard, value) in unfolding.guards.items():
        if worlds := list(dict.fromkeys(visits[visits[:, 0] == state, 1].tolist())):
            where = counted(len(worlds), "world") + setting.listed(np.array(worlds))
            found.sentences.append(f"On the way, {brief(guard)} {truth(value)} at {where}")
            if claim.about(guard).needs_reasons:
                found.grounds += [claim.about(guard, world) for world in worlds[:MAX_BRANCHES]]
                found.further += len(worlds[MAX_BRANCHES:])
    return found


def shortest_path(goal: Claim, path: Walk) -> str:
    """A sentence about a shortest path, which ends at the goal's world."""
    there = f"{brief(goal.formula)} {truth(goal.holds)}"
    if not len(path.relations):
        return f"No step is needed: {there} at {shown(goal.setting.name(goal.world))} itself."
    return f"A shortest path to where {there} has {_steps(goal, path)}."


def _steps(claim: Claim, walk: Walk) -> str:
    return f"{counted(len(walk.relations), 'step')}: {claim.setting.path(walk)}"
