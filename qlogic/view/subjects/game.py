"""Positions and plays of the game, and its solution."""

import itertools
from collections.abc import Iterator

from qlogic.errors import ArgumentError, OutOfTimeError
from qlogic.game import Game, Match, Referee, Solution, State
from qlogic.game.classical import ClassicalReferee
from qlogic.game.narration import claim
from qlogic.view import markup
from qlogic.view.options import Options, chosen_rounds
from qlogic.view.pebble_table import table_for
from qlogic.view.picture import Line, Picture
from qlogic.view.positions import legend
from qlogic.view.rich_display import figure_html
from qlogic.view.subjects import html_of, picture_of, text_of
from qlogic.view.wording import brief, shown

__all__: list[str] = []

SAMPLE_ROUNDS = 5
MAX_SENTENCE = 200


@picture_of.register
def _play(referee: Referee, options: Options) -> Picture:
    for name in ("formula", "around", "radius"):
        options.refuse(name, "a game")
    frames = list(_frames(referee))
    asked = None if options.rounds is None else chosen_rounds(0, options.rounds)
    if asked is not None and not 1 <= asked[0] <= asked[-1] <= len(frames):
        raise ArgumentError(f"this play has pictures of the rounds 1 to {len(frames):,}")
    places = [d - 1 for d in asked] if asked else chosen_rounds(len(frames) - 1, None)
    frames = [frames[i] for i in places]
    played = referee.rounds - referee.state.rounds_left
    table = table_for(referee.game, min(played + 1, referee.rounds), options)
    kind = "classical game" if isinstance(referee, ClassicalReferee) else "game"
    heading = Line(f"The {kind} for {shown(referee.game.logic, 80)}", "title")
    return Picture(
        [table.panel(state, caption) for state, caption in frames],
        [heading],
        legend([state for state, _ in frames]),
    )


@picture_of.register
def _opening(game: Game, options: Options) -> Picture:
    return _play(Referee(game, 1), options)


@picture_of.register
def _match(match: Match, options: Options) -> Picture:
    return _play(match.referee, options)


@picture_of.register
def _sample_play(solution: Solution, options: Options) -> Picture:
    rounds = max(chosen_rounds(SAMPLE_ROUNDS, options.rounds))
    picture = _play(solution.sample_play(most_rounds=rounds), options)
    return Picture(picture.panels, [Line(shown(solution.verdict, MAX_SENTENCE))], picture.legend)


@text_of.register
def _text(solution: Solution) -> str:
    try:
        formula = solution.formula
    except OutOfTimeError:
        formula = None
    if formula is None:
        return solution.verdict
    return f"{solution.verdict}\n{claim(solution.game)}: {brief(formula, most=200)}"


@html_of.register
def _html(solution: Solution) -> markup.Html:
    verdict, *evidence = _text(solution).split("\n")
    parts = [markup.paragraph(markup.element("b", verdict)), *map(markup.preformatted, evidence)]
    try:
        play = solution.sample_play(most_rounds=SAMPLE_ROUNDS)
    except OutOfTimeError:
        return markup.join(*parts)
    transcript = "\n".join(shown(line, MAX_SENTENCE) for line in play.transcript)
    picture = figure_html(play, transcript, title="A sample play")
    return markup.join(*parts, picture or markup.preformatted(transcript))


def _frames(referee: Referee) -> Iterator[tuple[State, list[Line]]]:
    """Each round with all its sets on the table and its moves in words; then how it ended."""
    states = [turn.before for turn in referee.turns] + [referee.state]
    last_states = [[*same][-1] for _, same in itertools.groupby(states, lambda s: s.rounds_left)]
    captions: list[list[Line]] = []
    for line in referee.transcript:
        sentence = shown(line.strip(), MAX_SENTENCE)
        if line.startswith(" "):
            captions[-1].append(Line(sentence, "note"))
        elif len(captions) < len(last_states):
            captions.append([Line(sentence)])
        else:
            captions[-1].append(Line(sentence))
    return zip(last_states, captions, strict=True)
