"""The board as a Jupyter widget."""

from importlib.resources import files
from typing import Any

import anywidget
import traitlets
from IPython.display import display, update_display

from qlogic.game import Referee
from qlogic.view import markup
from qlogic.view.board.screen import screen
from qlogic.view.board.session import Session
from qlogic.view.options import Options
from qlogic.view.picture import Picture
from qlogic.view.rich_display import bounded, figure_html
from qlogic.view.subjects import load_subject, picture_of

__all__ = ["Board"]

# Where JupyterLab would show a widget that is gone, it writes a bare line, "model not found".
_HIDE_A_MISSING_BOARD = markup.Html(
    "<style>.jp-OutputArea-child:has(.ql-still) + .jp-OutputArea-child"
    " > .jp-OutputArea-output:not(:has(*)) { display: none }</style>"
)


def _source(*names: str) -> str:
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)


class Board(anywidget.AnyWidget):  # type: ignore[misc]
    """What `play` returns. `referee` is the play so far, and `draw(board)` is a picture of it."""

    _esm = _source("elements.js", "graphs.js", "board.js")
    _css = _source("board.css")
    view: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._play, self._still = session, f"ql-still-{self.model_id}"
        self._displayed = False
        self._show(answered=None)
        self.on_msg(self._receive)

    @property
    def referee(self) -> Referee:
        return self._play.match.referee

    def __repr__(self) -> str:
        return f"<Board: {self.view['title']}. {self.view['headline']}>"

    def _ipython_display_(self) -> None:
        """A picture of the position, for a saved notebook; then the board, which hides it."""
        display(self._still_output(), raw=True, display_id=self._still)  # type: ignore[no-untyped-call]
        self._displayed = True
        widget, metadata = self._repr_mimebundle_()
        display(widget | {"text/html": markup.page()}, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]

    def _still_output(self) -> dict[str, str]:
        referee, text = self.referee, bounded(str(self.referee))
        picture = figure_html(self, text, rounds=referee.round)
        told = markup.preformatted(text) if referee.round > 1 or not picture else ""
        note = markup.paragraph("Run this cell to play.")
        still = markup.element("div", picture, told, note, **{"class": f"ql-still {self._still}"})
        return {"text/plain": text, "text/html": markup.page(still, _HIDE_A_MISSING_BOARD)}

    def _receive(self, _widget: object, click: dict[str, Any], _buffers: object) -> None:
        turn = self._play.turn
        try:
            if click["turn"] == turn:  # any other was meant for a position that is gone
                self._play.act(click["action"], click["value"])
        finally:  # the browser waits for an answer, even to a click that did nothing
            self._show(answered=click.get("id"))
        if self._displayed and self._play.turn != turn:
            update_display(self._still_output(), raw=True, display_id=self._still)  # type: ignore[no-untyped-call]

    def _show(self, answered: str | None) -> None:
        self.view = screen(self._play) | {"answered": answered, "id": self.model_id}


@picture_of.register
def _picture(board: Board, options: Options) -> Picture:
    load_subject(board.referee)
    return picture_of(board.referee, options)
