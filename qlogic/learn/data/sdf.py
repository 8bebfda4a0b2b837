"""SD files as tables: a row for each record, with its SMILES, its title and its properties."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from qlogic.errors import FormatError
from qlogic.formats.files import check_implied
from qlogic.formats.tables import Row, Table
from qlogic.learn.rdkit_jobs import import_rdkit, in_runs

__all__ = ["SDF_SUFFIXES", "parse_sdf"]

SDF_SUFFIXES = (".sdf", ".sd", ".mol")

_END_OF_RECORD = re.compile(r"^\$\$\$\$.*\n?", re.M)
_PROPERTY = re.compile(r"^>[^<\n]*<(.+)>.*\n", re.M)
_EFFORT = 0.05  # a character of a record, against one of a SMILES


def parse_sdf(text: str, jobs: int = 1) -> tuple[Table, dict[int, str]]:
    """The table, and the rows that have no molecule. Those keep their place and their ids."""
    records = list(_records(text))
    for line, record in records:
        if record.count("\nM  END") + record.startswith("M  END") > 1:
            raise FormatError(f"line {line}: this record holds two molecules; $$$$ ends each")
    runs = in_runs(_fields, [record for _, record in records], "Reading records", jobs, _EFFORT)
    fields = list(chain.from_iterable(runs))
    unread = (row for row, each in enumerate(fields) if not each["smiles"])
    problems = dict.fromkeys(unread, "this record holds no molecule that RDKit can read")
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


def _fields(records: Sequence[str]) -> list[dict[str, str]]:
    return [
        {"smiles": _smiles(each), "title": each.partition("\n")[0].strip()}
        | dict(_properties(each))
        for each in records
    ]


def _properties(record: str) -> Iterator[tuple[str, str]]:
    """RDKit gives none for a molecule that it cannot read. The drawing outranks a SMILES here."""
    _, *parts = _PROPERTY.split(record.partition("\n")[2])
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if "smiles" not in name.casefold():
            yield name.strip(), value.strip()


def _smiles(record: str) -> str:
    """A molecule that RDKit refuses is written as drawn, to be refused later with a reason."""
    chem = import_rdkit().Chem
    molecule = chem.MolFromMolBlock(record) or chem.MolFromMolBlock(record, sanitize=False)
    return str(chem.MolToSmiles(molecule, canonical=False)) if molecule else ""
