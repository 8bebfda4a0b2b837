"""Pairs of worlds as people type and save them: words, CSV, JSON, and qlogic's own JSON."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from qlogic.bisimulation.relation import Bisimulation, Side
from qlogic.cli.output import note
from qlogic.errors import ArgumentError, FormatError, ModelError, listing, suggestion
from qlogic.formats.files import blaming, excerpt, read_text, watched
from qlogic.formats.names import loose_text
from qlogic.formats.tables import Row, opening_lines, separator_of, split_rows
from qlogic.logic import Logic
from qlogic.model import KripkeModel, World
from qlogic.model.arrays import label_text

__all__ = ["PairReader"]

Pair = tuple[Any, Any]

_IN_BRACKETS = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_VARIABLE = re.compile(r"(?:^|[\s,]+)(x\d*|y|z)\s*=\s*")


class PairReader:
    """Finds the worlds of two models by their text. A saved comparison can supply the `logic`."""

    def __init__(self, models: tuple[KripkeModel, KripkeModel], logic: str | None) -> None:
        self._models, self._is_chosen = models, logic is not None
        self.logic = Logic("basic" if logic is None else logic)
        self._worlds = [
            {loose_text(w): w for w in model.worlds} | {str(w): w for w in model.worlds}
            for model in models
        ]

    def typed(self, text: str) -> list[Pair]:
        """`w,v`, any number of `(w, v)`, or a JSON list of lists."""
        with suppress(ModelError, ArgumentError):
            return [self._split(text)]
        with suppress(json.JSONDecodeError):
            if re.match(r"\s*\[\s*\[", text):
                return list(map(self._pair, json.loads(text)))
        is_list = not _IN_BRACKETS.sub("", text).strip("{}[],; \t\n")
        return [self._split(part) for part in (_IN_BRACKETS.findall(text) if is_list else [text])]

    def saved(self, path: Path) -> list[Pair] | Bisimulation:
        with blaming(path):
            text = read_text(path)
            if not (lines := [line for _, line in opening_lines(text)]):
                raise FormatError("the file is empty")
            if re.match(r"\s*\{?\s*\(", text):
                return self.typed(text)
            if not any(re.match(r"\s*(\{|\[(?!\w+=|\]\s*[,;]))", line) for line in lines[:2]):
                return self._table(text, lines)
            try:
                return self._json(json.loads(text))
            except json.JSONDecodeError as error:
                raise FormatError(f"this is not valid JSON: {error}") from None

    def _split(self, text: str) -> Pair:
        """A name may hold commas, so try each."""
        found, failure = [], None
        for comma in re.finditer(",", text):
            try:
                found.append(self._pair([text[: comma.start()], text[comma.end() :]]))
            except ModelError as error:
                failure = error
        if len(found) == 1:
            return found[0]
        if failure and text.count(",") == 1:
            raise failure
        raise ArgumentError(
            f"{excerpt(text)} is no file, and not one pair of worlds such as w,v, "
            "or a list such as '(w, v), (a, b)'"
        )

    def _table(self, text: str, lines: list[str]) -> list[Pair]:
        if marked := [line for line in lines if re.search("[,;\t]", line)]:
            rows = list(split_rows(text, separator_of(marked[len(marked) // 2])))
        else:
            rows = list(split_rows(text, " "))
        rows = [row for row in rows if any(row.cells)]
        if rows and len(rows[0].cells) == 3 and not rows[0].cells[0] and all(rows[0].cells[1:]):
            # A data frame, with its index.
            rows = [Row(line, cells[1:]) for line, cells in rows[1:]]
        pairs: list[Pair] = []
        skipped = 0
        for line, cells in watched(rows):
            cells = [cell for cell in cells if cell]
            if not pairs and not any(map(self._is_point, (0, 1), cells)):
                skipped = line
                continue
            try:
                pairs.append(self._pair(cells))
            except (FormatError, ModelError) as error:
                raise type(error)(f"line {line}: {error}") from None
        if not pairs:
            is_swapped = any(all(map(self._is_point, (1, 0), cells)) for _, cells in rows)
            raise FormatError(
                "no row holds a world of the first model and then one of the second"
                + "; swap the two columns, or the two models" * is_swapped
            )
        if skipped:
            note(f"note: line {skipped} names no worlds, and is read as a heading")
        return pairs

    def _json(self, data: Any) -> list[Pair] | Bisimulation:
        items = data if isinstance(data, list) else [data]
        if items and all(isinstance(a, dict) and {"logic", "classes"} <= set(a) for a in items):
            return self._comparison(items)
        if isinstance(data, dict):
            inner = (data[k] for k in ("pairs", "mapping") if isinstance(data.get(k), list | dict))
            data = next(inner, data)
        if isinstance(data, dict):  # each world has a partner, or a list of them
            data = [
                [w, v] for w, to in data.items() for v in (to if isinstance(to, list) else [to])
            ]
        return [self._pair(item) for item in watched(data)]

    def _comparison(self, answers: list[dict[str, Any]]) -> Bisimulation:
        """The classes in what `compare --json` printed, for one logic or for several."""
        logics = [str(answer["logic"]) for answer in answers]
        if len(answers) > 1 and str(self.logic) not in logics:
            raise FormatError(f"it has classes for {listing(logics)}; choose one with --logic")
        answer = answers[logics.index(str(self.logic)) if len(answers) > 1 else 0]
        if not self._is_chosen:
            self.logic = Logic(str(answer["logic"]))
        variables = self.logic.modalities.variables
        classes = answer.get("assignment_classes" if variables else "classes")
        if not isinstance(classes, list) or not all(isinstance(c, list) for c in classes):
            raise FormatError(
                f"this comparison lists no classes of {'assignments' if variables else 'worlds'}"
                + ("" if answer.get("equivalent") else ", as it found a difference")
            )
        sides = Side(self._models[0], variables), Side(self._models[1], variables)
        numbers = np.full(sides[0].size, -1), np.full(sides[1].size, -1)
        for number, members in enumerate(classes):
            for member in watched(members):
                has_side = isinstance(member, list) and len(member) == 2 and member[0] in (0, 1)
                for side in [int(member[0])] if has_side else [0, 1]:
                    point = sides[side].point(self._point(side, member[1] if has_side else member))
                    if numbers[side][point] not in (-1, number):
                        raise FormatError(f"{excerpt(json.dumps(member))} is in two classes")
                    numbers[side][point] = number
        return Bisimulation(sides, numbers)

    def _pair(self, given: Any) -> Pair:
        if not isinstance(given, list) or len(given) != 2:
            shown = excerpt(json.dumps(given, ensure_ascii=False))
            raise FormatError(f"expected a world of each model, not {shown}")
        return self._point(0, given[0]), self._point(1, given[1])

    def _is_point(self, side: int, given: str) -> bool:
        with suppress(ModelError):
            self._point(side, given)
            return True
        return False

    def _point(self, side: int, given: Any) -> Any:
        """A world or, with variables, also an assignment: `x=w y=v`, and `[]` for the empty one."""
        if self.logic.modalities.variables and isinstance(given, str):
            before, *parts = _VARIABLE.split(given.strip().removeprefix("[").removesuffix("]"))
            if not before and given.strip() not in self._worlds[side]:
                given = dict(zip(parts[::2], parts[1::2], strict=True))
        if isinstance(given, dict):
            return {x: self._world(side, world) for x, world in given.items()}
        return self._world(side, given)

    def _world(self, side: int, given: Any) -> World:
        worlds, text = self._worlds[side], label_text(given)
        if text in worlds:
            return worlds[text]
        if (loose := loose_text(text.strip())) in worlds:
            return worlds[loose]
        model = f"the {'second' if side else 'first'} model"
        raise ModelError(f"{model} has no world {excerpt(text)}{suggestion(loose, worlds)}")
