"""`qlogic game --play`: asks a person for moves, a question at a time."""

import contextlib
import io
import itertools
import json
import re
import sys
from collections.abc import Callable, Sequence

from qlogic.cli.output import say
from qlogic.errors import ArgumentError, ModelError, QLogicError, counted, listing
from qlogic.game import Match, Move, Option, Phase
from qlogic.game.arena import written
from qlogic.game.narration import no_step_to
from qlogic.game.wording import Wording, along, relation_name
from qlogic.logic import Equal, Relation
from qlogic.logic.parser import as_quantifier

__all__ = ["play_in_terminal"]

_PICKING = (
    "Type worlds by name, with spaces or commas between them; for a set, also 'all' or 'none'."
)
_STEPPING = "Type the world that you move a pebble to."
_HELP = """\
At any question: hint, auto (play the hint), back (begin this move again), undo, help, quit.
If a world or a relation has one of those names, put it in quotes."""

_COMMANDS = ("hint", "auto", "back", "undo", "help", "quit")
_ALIASES = {"?": "help", "exit": "quit"}
_NAME = re.compile(r'(?:[AB]\'?:)?"(?:[^"\\]|\\.)*"(?:#\d+)?|[^\s,{}]+')


class _Command(Exception):
    """The person typed a command that abandons the move in hand."""


def play_in_terminal(match: Match) -> None:
    """Play until the person wins, or quits."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    _Dialogue(match).run()


class _Dialogue:
    def __init__(self, match: Match) -> None:
        self._match, self._game, self._referee = match, match.game, match.referee
        self._help = f"{_STEPPING if match.classical else _PICKING}\n{_HELP}"
        self._lines_shown = 0
        self._round_shown: int | None = None

    def run(self) -> None:
        match, game, rounds = self._match, self._game, counted(self._referee.rounds, "round")
        say(f"You are Player {match.human}. Logic: {game.logic}; {match.rules}; {rounds}.")
        say(self._help)
        if game.frame.variables:
            self._show_graphs()
        while self._show_news():
            try:
                if self._match.over:
                    self._ask("Type undo to try again, or press Enter to end")
                    return
                self._match.play(self._ask_move())
            except _Command as command:
                if self._match.over and command.args != ("undo",):
                    return
                if command.args == ("quit",):
                    say("You left the play unfinished.")
                    return
                self._obey(*command.args)
            except (ArgumentError, ModelError) as error:
                say(f"Not allowed: {error}")

    def _show_news(self) -> bool:
        """Show what has happened since last time, and say whether there is more to ask."""
        transcript = self._referee.transcript
        say("\n".join(["", *transcript[self._lines_shown :]]))
        self._lines_shown = len(transcript)
        if self._match.over:
            won = self._referee.winner == self._match.human
            say("You win." if won else "The solver wins.")
            return self._match.can_undo and not won
        state = self._referee.state
        if state.phase is Phase.ATTACK or state.rounds_left != self._round_shown:
            self._round_shown = state.rounds_left
            for pebble in dict.fromkeys(state.pebbles):
                (self._show_atoms if self._game.frame.variables else self._show_successors)(pebble)
        say(self._referee.instruction)
        return True

    def _show_successors(self, world: int) -> None:
        game = self._game
        for relation in game.relations_at(world, world):
            seen = ", ".join(map(self._labeled, game.successors(world, relation)))
            say(f"  {game.name(world)} sees{along(game, relation)}: {seen}")
        if not game.relations_at(world, world):
            say(f"  {game.name(world)} is a dead end")

    def _show_graphs(self) -> None:
        """A pebble may go anywhere, so the graphs are shown whole, and once."""
        game = self._game
        for letter, (first, last) in zip(
            "AB", itertools.pairwise(game.graphs.offsets), strict=False
        ):
            say(f"\nGraph {letter}:")
            for world in range(first, last):
                sights = [
                    f"sees{along(game, relation)} {', '.join(game.world_names[u] for u in seen)}"
                    for relation, seen in game.model.neighborhood_at(world).items()
                ]
                say(f"  {self._labeled(world)} {'; '.join(sights) or 'is a dead end'}")

    def _show_atoms(self, pebble: int) -> None:
        frame = self._game.frame
        if frame.worlds_at(pebble):
            trivial = {str(Equal(x, x)) for x in frame.variables}
            atoms = "; ".join(sorted(frame.atoms_at(pebble) - trivial)) or "no atom"
            say(f"  True at {self._wording.position(pebble)}: {atoms}")

    @property
    def _wording(self) -> Wording:
        return Wording(self._game, self._referee.state.pebbles)

    def _labeled(self, world: int) -> str:
        propositions = " ".join(map(written, sorted(self._game.model.propositions_at(world))))
        return self._game.world_names[world] + (f" [{propositions}]" if propositions else "")

    def _obey(self, command: str) -> None:
        if command == "auto":
            self._match.play(self._match.hint().move)
        elif command == "undo" and self._match.can_undo:
            self._match.undo()
            self._lines_shown = len(transcript := self._referee.transcript)
            say(f"Taken back. The play now ends:\n{transcript[-1]}")
        elif command == "undo":
            say("You have made no move to take back.")

    def _ask_move(self) -> Move:
        options = self._referee.options()
        if self._match.classical:
            return self._ask_step(options)
        if self._referee.phase is Phase.ATTACK:
            pebbles = bool(self._game.frame.variables)
            side, relation = ("Graph", "Pebble") if pebbles else ("Pebble", "Relation")
            options = self._narrow(options, side, self._side)
            options = self._narrow(options, relation, lambda o: relation_name(o.relation))
            options = self._narrow(options, "Quantifier", lambda o: str(o.quantifier))
        else:
            options = self._narrow(options, "Move", lambda o: o.kind)
            options = self._narrow(options, "Within set", lambda o: str(o.index + 1))
        [option] = options
        if option.kind == "attack":
            assert option.pebble is not None
            where = self._wording.origin(option.pebble, option.relation)
            say(f"Attacking with {option.quantifier} {where}.")
        lead = "{}, within" if option.picks_sets else "A world in {} ="
        return option.move(
            [self._ask_worlds(lead.format(p.name), p.worlds, option.relation) for p in option.pools]
        )

    def _ask_step(self, options: list[Option]) -> Move:
        """A step or an answer: the world first, and then the way to it, if there are several."""
        kind = options[0].kind
        near = dict.fromkeys(world for option in options for world in option.pools[0].worlds)
        worlds = self._ask_worlds(f"{kind.capitalize()} to one of", list(near), None)
        if len(worlds) != 1:
            raise ArgumentError(f"the {kind} goes to one world")
        if kind == "step":
            if not (options := [o for o in options if worlds[0] in o.pools[0].worlds]):
                raise ArgumentError(no_step_to(self._wording, worlds[0]))
            options = self._narrow(options, "From", self._side)
            options = self._narrow(options, "Relation", lambda o: relation_name(o.relation))
        return options[0].move([worlds])

    def _side(self, option: Option) -> str:
        assert option.pebble is not None
        return self._wording.side(option.pebble)

    def _narrow(
        self, options: list[Option], what: str, key: Callable[[Option], str]
    ) -> list[Option]:
        """The options that fit the answer to one question, which is not asked if all agree."""
        keys = list(dict.fromkeys(map(key, options)))
        chosen = keys[:1]
        if len(keys) > 1:
            shown = ", ".join(keys[:40]) + (", .." if len(keys) > 40 else "")
            while len(chosen := _matches(self._ask(f"{what} ({shown})", keys), keys)) != 1:
                say(f"That could be {listing(chosen)}." if chosen else "That is not on offer here.")
        return [option for option in options if key(option) == chosen[0]]

    def _ask_worlds(self, where: str, pool: Sequence[int], relation: Relation) -> list[int]:
        wording = self._wording
        by_name = {wording.world(world, relation): world for world in pool}
        among = wording.worlds(pool, relation)
        typed = _NAME.findall(self._ask(f"{where} {among}", list(by_name)))
        if typed in (["all"], ["none"], ["∅"]) and not _named(typed[0], list(by_name)):
            return list(pool) if typed == ["all"] else []
        worlds = []
        for word in typed:
            if len(names := _named(word, list(by_name))) > 1:
                raise ArgumentError(f"{word} could be {' or '.join(names)}")
            if names:
                worlds.append(by_name[names[0]])
                continue
            elsewhere = _named(word, self._game.world_names)
            if len(elsewhere) > 1 or self._game.frame.variables:
                raise ArgumentError(f"{word} is not one of the worlds {among}")
            # The referee says what is wrong with a world from elsewhere.
            worlds.append(self._game.world(elsewhere[0] if elsewhere else word))
        return worlds

    def _ask(self, question: str, names: Sequence[str] = ()) -> str:
        """An answer. One of the `names` on offer yields only to a command as the help spells it."""
        while True:
            typed = _read_line(f"{question}: ")
            command = _ALIASES.get(typed.lower(), typed.lower())
            if command not in _COMMANDS or (typed != command and _named(typed, names)):
                return typed
            if command == "help":
                say(f"{self._help}\n{self._referee.instruction}")
            elif command == "hint":
                say(self._referee.instruction if self._match.over else self._match.hint().text)
            else:
                raise _Command(command)


def _read_line(prompt: str) -> str:
    """What the person types; "quit" when there is no more input."""
    if sys.stdin is None:
        return "quit"
    try:
        typed = input(prompt).strip()
    except EOFError:
        say("quit")
        return "quit"
    if not sys.stdin.isatty():
        say(typed)  # as a terminal would echo it
    return typed


def _named(word: str, names: Sequence[str]) -> list[str]:
    """The names that a word can mean. It may leave out A: or B:, and quotes."""
    if word in names:
        return [word]
    return [
        name for name in names if _bare(word) in (_bare(name), _bare(re.sub("^[AB]'?:", "", name)))
    ]


def _bare(name: str) -> str:
    with contextlib.suppress(ValueError):
        if name.startswith('"'):
            return str(json.loads(name))
    return name


def _matches(typed: str, keys: Sequence[str]) -> list[str]:
    """The keys that the text names: exactly, as a quantifier spelled otherwise, or by a prefix."""
    if found := _named(typed, keys) or _named(f"@{typed}", keys):
        return found
    with contextlib.suppress(QLogicError):
        text = str(as_quantifier(typed))
        if (text := "some" if text in ("atleast(1)", "morethan(0)") else text) in keys:
            return [text]
    typed = typed.removeprefix("@")
    if not typed[:1].isalpha() or typed[-1].isdigit():
        return []  # w1 must not stand for w10
    alike = [key for key in keys if key.lower() == typed.lower()]  # a is A, though A' begins so
    return alike or [key for key in keys if key.removeprefix("@").lower().startswith(typed.lower())]
