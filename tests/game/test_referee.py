import itertools
import random

import pytest

import qlogic as ql
from qlogic.game import (
    Accept,
    Answer,
    Attack,
    Contest,
    Game,
    IllegalMoveError,
    Phase,
    Referee,
    Reply,
    Spill,
    venn,
)
from tests import oracle
from tests.game.brute_force import VARIANTS, random_game

W, V, A, B, C, D, E = range(7)
MODEL = ql.KripkeModel(
    {"w": [], "v": [], "a": ["p"], "b": ["p"], "c": [], "d": ["p"], "e": []},
    map(tuple, ["wa", "wb", "wc", "vd", "ve", "cc", "ee"]),
)
[MAJORITY], [SOME] = ql.Logic("majority").members, ql.Logic("some").members


def sets(*worlds):
    return (frozenset(worlds),)


OPENING = [
    Attack(W, None, MAJORITY, sets(A, B)),
    Accept(),
    Spill(sets(E)),
    Reply(sets(D, E)),
    Contest("too-many", (E,)),
]


def after(moves, rounds=2, logic="majority", **variant):
    referee = Referee(Game(MODEL.at("w"), MODEL.at("v"), logic, **variant), rounds)
    for move in moves:
        referee.play(move)
    return referee


def test_a_round_goes_through_every_phase():
    stages = [(after(OPENING[:i]).phase, after(OPENING[:i]).player) for i in range(6)]
    assert stages == list(zip(Phase, [1, 2, 1, 2, 1, 2], strict=False))
    assert after([*OPENING, Answer(A)]).transcript == [
        "Round 1 of 2: the pebbles are on w and v, and Player 1 attacks.",
        "  Player 1 plays majority at w, with X = {a, b}.",
        "  Player 2 plays on, without contesting X.",
        "  Player 1 plays the spill P = {e}.",
        "  Player 2 plays the reply X' = {d, e}.",
        "  Player 1 plays too-many, pebbling e.",
        "  Player 2 plays the answer a.",
        "Player 1 wins: p holds at a and not at e.",
    ]


@pytest.mark.parametrize(
    ("played", "move", "reason"),
    [
        (0, Attack(W, None, MAJORITY, sets(A)), "1 out of 3 successors; it would of 2, 3"),
        (0, Attack(W, None, MAJORITY, sets(A, D)), "d is not one of them"),
        (0, Attack(W, None, MAJORITY, sets(A) * 2), "takes 1 set, not 2"),
        (0, Attack(W, None, MAJORITY, [{A, B}]), "tuple of frozensets"),
        (0, Attack(W, None, SOME, sets(A)), "not one of the quantifiers of majority"),
        (0, Attack(W, "r", MAJORITY, sets(A, B)), "no relation 'r'"),
        (0, Attack(C, None, MAJORITY, sets(C)), "the pebbles are on w and v, not on c"),
        (0, Attack("w", None, MAJORITY, sets(A, B)), "use game.world"),
        (0, Accept(), "accept cannot be played now. Player 1, the attacker, may pick a pebble"),
        (0, "attack", "is not a move"),
        (1, Contest("contest-x", (A, B)), "N(w) \\ X = {c}, and b is not in it"),
        (1, Contest("contest-x", (A,)), "pebbles 2 worlds"),
        (1, Contest("contest-x", (A, C), 1), "indices 0 to 0"),
        (1, Contest("accept", ()), "not a contest"),
        (2, Spill(sets(A)), "a is not one of them"),
        (2, Spill(sets(-1)), "not the index of a world"),
        (3, Reply(sets(D)), "X' must include P, and lacks {e}"),
        (3, Contest("contest-p", (D, A)), "P = {e}, and d is not in it"),
        (4, Contest("too-few", (D, A)), "N(v) \\ X' = {}"),
        (5, Answer(C), "X ∪ P = {a, b, e}"),
    ],
)
def test_an_illegal_move_is_explained_and_changes_nothing(played, move, reason):
    referee = after(OPENING[:played])
    assert reason in referee.why_illegal(move)
    with pytest.raises(IllegalMoveError):
        referee.play(move)
    assert len(referee.turns) == played


def test_dropped_rules_are_skipped_or_refused():
    assert after(OPENING[:1], without=["contest-x", "spill"]).phase is Phase.REPLY
    referee = after(OPENING[:3], without="contest-p")
    assert [option.kind for option in referee.options()] == ["reply"]
    assert "without contest-p" in referee.why_illegal(Contest("contest-p", (E, C)))


@pytest.mark.parametrize(("unfinished", "winner"), [("defender", 1), ("player2", 2)])
def test_a_swap_changes_who_wins_when_the_rounds_run_out(unfinished, winner):
    moves = [Attack(W, None, SOME, sets(C)), Accept(), Spill(sets()), Reply(sets(D))]
    referee = after([*moves, Contest("too-few", (E, C))], 1, "basic", unfinished=unfinished)
    assert referee.winner == winner and referee.player is None
    assert "The roles swap: Player 1 now defends" in str(referee)
    assert "the rounds have run out" in referee.instruction
    assert "the play is over" in referee.why_illegal(Accept())


def test_who_cannot_choose_loses():
    assert "Player 1 cannot attack" in after([], logic="atleast(4)").instruction
    [q] = ql.Logic("atleast(3)").members
    referee = after([Attack(W, None, q, sets(A, B, C)), Spill(sets())], logic=q)
    assert referee.instruction.startswith("Player 1 wins: Player 2 cannot reply")


def test_legal_moves_are_those_that_pass_and_undo_restores():
    rng, lengths = random.Random(0), set()
    for _ in range(40):
        model, w, v, logic = random_game(rng, size=3)
        referee = Referee(Game(model.at(w), model.at(v), logic, **rng.choice(VARIANTS)), 3)
        history = [(referee.state, referee.transcript)]
        while referee.winner is None:
            legal = list(referee.legal_moves())
            for option in referee.options():
                singles = [{world} for world in model.worlds]
                picks = oracle.subsets(model.worlds) if option.picks_sets else singles
                for move in map(option.move, itertools.product(picks, repeat=len(option.pools))):
                    assert (referee.why_illegal(move) is None) == (move in legal)
            referee.play(rng.choice(legal))
            assert referee.transcript[: len(history[-1][1])] == history[-1][1]
            history.append((referee.state, referee.transcript))
        lengths.add(len(history))
        for state, transcript in history[-2::-1]:
            referee.undo()
            assert (referee.state, referee.transcript) == (state, transcript)
        with pytest.raises(ql.ArgumentError, match="no move"):
            referee.undo()
    assert max(lengths) > 8


def test_options_do_not_list_subsets():
    model = ql.KripkeModel.from_arrays(202, [0] * 200 + [1] * 99, [*range(2, 202), *range(2, 101)])
    first, second = Referee(Game(model.at(0), model.at(1), "majority"), 1).options()
    assert (first.sizes()[0], second.sizes()[0]) == ((101,), (50,))
    assert len(first.example().sets[0]) == 101


def test_accepted_supersets_has_one_of_each_diagram():
    rng = random.Random(1)
    for _ in range(50):
        q, domain = oracle.random_quantifier(rng, rng.randint(1, 3)), range(rng.randint(0, 3))
        least = tuple(frozenset(rng.choice(oracle.subsets(domain))) for _ in range(q.width))
        every = itertools.product(oracle.subsets(domain), repeat=q.width)
        expected = {oracle.venn(domain, s) for s in every if all(map(frozenset.issubset, least, s))}
        found = list(venn.accepted_supersets(q, domain, least))
        assert sorted(oracle.venn(domain, s) for s in found) == sorted(filter(q.holds, expected))
        assert all(all(map(frozenset.issubset, least, s)) for s in found)
