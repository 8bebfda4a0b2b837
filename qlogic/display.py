"""The hook by which results show themselves in a notebook."""

from typing import Any

from qlogic import hooks

__all__ = ["Displayed"]


class Displayed:
    """A base for whatever `qlogic.view` can display. The view is loaded only when Jupyter asks."""

    __slots__ = ()

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        return hooks.mime_bundle(self)
