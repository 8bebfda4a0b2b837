"""SD files as tables: a row for each record, with its SMILES, its title and its properties."""

import re
from collections.abc import Iterator
from typing import Any

from qlogic.errors import FormatError
from qlogic.formats.files import check_implied
from qlogic.formats.tables import Row, Table
from qlogic.learn.molecules import import_rdkit
from qlogic.progress import task

__all__ = ["SDF_SUFFIXES", "parse_sdf"]

SDF_SUFFIXES = (".sdf", ".sd", ".mol")

_END_OF_RECORD = re.compile(r"^\$\$\$\$.*\n?", re.M)
_END_OF_MOLECULE = re.compile(r"^M  END", re.M)
_PROPERTY = re.compile(r"^>[^<\n]*<(.+)>.*\n", re.M)


def parse_sdf(text: str) -> tuple[Table, dict[int, str]]:
    """The table, and the rows that have no molecule. Those keep their place and their ids."""
    records, problems = list(_records(text)), {}
    fields: list[dict[str, str]] = []
    with import_rdkit().rdBase.BlockLogs(), task("Reading records", len(records)) as progress:
        for row, (line, record) in enumerate(records):
            if len(_END_OF_MOLECULE.findall(record)) > 1:
                raise FormatError(f"line {line}: this record holds two molecules; $$$$ ends each")
            if not (smiles := _smiles(record)):
                problems[row] = "this record holds no molecule that RDKit can read"
            title = record.partition("\n")[0].strip()
            fields.append({"smiles": smiles, "title": title} | dict(_properties(record)))
            progress.advance()
    header = list(dict.fromkeys(["smiles", *(n for each in fields for n in each if each[n])]))
    check_implied(len(header) * len(fields) - sum(map(len, fields)))
    rows = [
        Row(line, [each.get(name, "") for name in header])
        for (line, _), each in zip(records, fields, strict=True)
    ]
    return Table(header, rows), problems


def _records(text: str) -> Iterator[tuple[int, str]]:
    line, (*records, last) = 1, _END_OF_RECORD.split(text)
    for record in [*records, last] if last.strip() else records:
        yield line, record
        line += record.count("\n") + 1


def _properties(record: str) -> Iterator[tuple[str, str]]:
    """RDKit gives none for a molecule that it cannot read. The drawing outranks a SMILES here."""
    _, *parts = _PROPERTY.split(record.partition("\n")[2])
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if "smiles" not in name.casefold():
            yield name.strip(), value.strip()


def _smiles(record: str) -> str:
    """A molecule that RDKit refuses is written as drawn, to be refused later with a reason."""
    chem = import_rdkit().Chem
    molecule: Any = chem.MolFromMolBlock(record) or chem.MolFromMolBlock(record, sanitize=False)
    return str(chem.MolToSmiles(molecule, canonical=False)) if molecule else ""
