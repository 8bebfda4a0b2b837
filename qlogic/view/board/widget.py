"""The board as a Jupyter widget."""

from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from qlogic.game import Referee
from qlogic.view import markup
from qlogic.view.board.screen import screen
from qlogic.view.board.session import Session
from qlogic.view.options import Options
from qlogic.view.picture import Picture
from qlogic.view.rich_display import figure_html
from qlogic.view.subjects import load_subject, picture_of

__all__ = ["Board"]


class Board(anywidget.AnyWidget):  # type: ignore[misc]
    """What `play` returns. `referee` is the play so far, and `draw(board)` is a picture of it."""

    _esm = files(__package__).joinpath("board.js").read_text(encoding="utf-8")
    _css = files(__package__).joinpath("board.css").read_text(encoding="utf-8")
    view: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, session: Session) -> None:
        super().__init__(view=screen(session) | {"revision": 0})
        self._play = session
        self.on_msg(self._receive)

    @property
    def referee(self) -> Referee:
        return self._play.match.referee

    def __repr__(self) -> str:
        return f"<Board: {self.view['title']}. {self.view['headline']}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget and, for readers without a kernel, a picture of the position."""
        data, metadata = super()._repr_mimebundle_(**options)
        note = markup.paragraph("Run this cell to play.")
        return data | {"text/html": markup.page(figure_html(self, repr(self)), note)}, metadata

    def _receive(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        # The second half of a double click was meant for a position that is gone.
        if content["turn"] == self._play.turn:
            self._play.act(content["action"], content["value"])
        # The browser waits for a change, even after a click that did nothing.
        self.view = screen(self._play) | {"revision": self.view["revision"] + 1}


@picture_of.register
def _picture(board: Board, options: Options) -> Picture:
    load_subject(board.referee)
    return picture_of(board.referee, options)
