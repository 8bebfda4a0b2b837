"""The atoms and bonds of sanitized RDKit molecules, as flat arrays.

Asking RDKit about each atom takes longer than parsing the SMILES does. So a kernel reads each
molecule's `ToBinary()`. That format is RDKit's own: the kernel gives up on a molecule at any
version, tag or flag that it does not know, and RDKit is then asked.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qlogic.jit import Kernel, inline, subroutine
from qlogic.model.arrays import Ints, offsets_of
from qlogic.wl.rows import Ragged, Rows, add_rows

__all__ = ["Atom", "Structures", "structures_of"]

_VERSION = 16
# Where a binary has these numbers, of four bytes each, and the tag before its first atom.
_VERSION_AT, _ATOM_COUNT_AT, _BOND_COUNT_AT, _ATOMS_AT = 8, 20, 24, 29
_BEGIN_ATOMS, _BEGIN_BONDS, _BEGIN_RINGS = 1, 11, 66
# An atom's flags, and those of the fields that follow. Each field is a byte, but for the isotope.
_AROMATIC, _NO_IMPLICIT_HYDROGENS, _MAPPED, _DUMMY_LABEL = 64, 32, 8, 4
_CHARGE, _EXPLICIT_HYDROGENS, _IMPLICIT_HYDROGENS, _ISOTOPE = 1, 4, 6, 8
_STAR = ord("*")
# A bond's flags. The last three each announce a field.
_CONJUGATED, _NOT_SINGLE, _DIRECTED, _STEREO = 32, 8, 4, 2
# The lowest bit of each feature in an atom's code. The element is in the first byte.
_HYDROGENS_BIT, _CHARGE_BIT, _RING_BIT, _AROMATIC_BIT, _DEGREE_BIT = 8, 17, 25, 26, 27
# The kernel reads less than this between two checks that it is still within a binary.
_PADDING = 64


class Atom(NamedTuple):
    element: str
    degree: int
    hydrogens: int
    charge: int
    ring: bool
    aromatic: bool


class Structures(NamedTuple):
    """Molecule m is the atoms from `offsets[m]` to `offsets[m + 1]`, and atom a is `kinds[ids[a]]`.

    A row of `bonds` has two atoms, and the number of a `BondType`.
    """

    offsets: Ints
    ids: Ints
    kinds: list[Atom]
    bonds: Ints


def structures_of(binaries: Sequence[bytes], chem: Any) -> Structures:
    """Of the molecules with these binaries, where an empty one has no atoms. `chem` is RDKit's."""
    data, starts = b"".join([*binaries, bytes(_PADDING)]), offsets_of(list(map(len, binaries)))
    is_read = starts[1:] == starts[:-1]
    numbers = np.ndarray(len(data) - 3, "<i4", data, strides=(1,))
    is_known = ~is_read & (numbers[starts[:-1] + _VERSION_AT] == _VERSION)
    places: Ints = starts[:-1, None] + np.array([_ATOM_COUNT_AT, _BOND_COUNT_AT])
    counts = numbers[places] * is_known[:, None]
    for row in np.flatnonzero(~is_read & ~is_known).tolist():
        molecule = chem.Mol(binaries[row])
        counts[row] = molecule.GetNumAtoms(), molecule.GetNumBonds()
    offsets, bond_offsets = offsets_of(counts[:, 0]), offsets_of(counts[:, 1])
    codes, bonds = np.zeros(offsets[-1], np.int64), np.zeros((bond_offsets[-1], 3), np.int32)
    _read_all.sized(len(codes))(data, starts, offsets, bond_offsets, codes, bonds, is_known)

    ids = add_rows(table := Rows.empty(len(codes), len(codes)), Ragged.of(codes[:, None]))
    symbol = chem.GetPeriodicTable().GetElementSymbol
    kinds = [_atom(code, symbol) for code in table.contents().data.tolist()]
    asked: dict[Atom, int] = {}
    for row in np.flatnonzero(~is_read & ~is_known).tolist():
        atoms, ends = _ask(chem.Mol(binaries[row]))
        first = offsets[row]
        ids[first : offsets[row + 1]] = [
            len(kinds) + asked.setdefault(a, len(asked)) for a in atoms
        ]
        bonds[bond_offsets[row] : bond_offsets[row + 1]] = ends + np.array([first, first, 0])
    return Structures(offsets, ids, [*kinds, *asked], bonds)


def _ask(molecule: Any) -> tuple[list[Atom], Ints]:
    atoms = [
        Atom(
            a.GetSymbol(),
            a.GetDegree(),
            a.GetTotalNumHs(),
            a.GetFormalCharge(),
            a.IsInRing(),
            a.GetIsAromatic(),
        )
        for a in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    ]
    bonds = [
        (b.GetBeginAtomIdx(), b.GetEndAtomIdx(), int(b.GetBondType()))
        for b in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    ]
    return atoms, np.array(bonds, dtype=np.int32).reshape(-1, 3)


def _atom(code: int, symbol: Any) -> Atom:
    charge = code >> _CHARGE_BIT & 255
    return Atom(
        symbol(code & 255),
        code >> _DEGREE_BIT,
        code >> _HYDROGENS_BIT & 511,
        charge - 256 * (charge > 127),
        bool(code >> _RING_BIT & 1),
        bool(code >> _AROMATIC_BIT & 1),
    )


@Kernel
def _read_all(
    data: bytes,
    starts: Ints,
    offsets: Ints,
    bond_offsets: Ints,
    codes: Ints,
    bonds: Ints,
    is_known: Any,
) -> None:
    """Fill in the molecules that are marked as known, and unmark those that turn out not to be."""
    for row in range(len(is_known)):
        if is_known[row]:
            own, end = codes[offsets[row] : offsets[row + 1]], int(starts[row + 1])
            own_bonds = bonds[bond_offsets[row] : bond_offsets[row + 1]]
            width = 4 if len(own) > 255 else 1  # of an atom's index
            at = _read_atoms(data, int(starts[row]) + _ATOMS_AT, end, own)
            at = _read_bonds(data, at, end, width, own, own_bonds, offsets[row])
            is_known[row] = _read_rings(data, at, end, width, own) < end
            if not is_known[row]:
                for atom in range(len(own)):
                    own[atom] = 0


@subroutine
def _read_atoms(data: bytes, at: int, end: int, codes: Ints) -> int:
    """Like the two below, it returns where its part stops, or `end` if it gives up."""
    if data[at] != _BEGIN_ATOMS:
        return end
    at += 1
    for atom in range(len(codes)):
        code, flags, fields = _number(data, at, 1), data[at + 1], _number(data, at + 2, 4)
        is_new = flags & ~(_AROMATIC | _NO_IMPLICIT_HYDROGENS | _MAPPED | _DUMMY_LABEL)
        if is_new or fields & 1 or fields >> _ISOTOPE > 1 or at >= end:
            return end
        at += 6
        for field in range(1, _ISOTOPE):
            if fields >> field & 1:
                is_implicit = field == _IMPLICIT_HYDROGENS and not flags & _NO_IMPLICIT_HYDROGENS
                if field == _CHARGE:
                    code += _number(data, at, 1) << _CHARGE_BIT
                elif field == _EXPLICIT_HYDROGENS or is_implicit:
                    code += _number(data, at, 1) << _HYDROGENS_BIT
                at += 1
        at += 4 * (fields >> _ISOTOPE)
        if flags & _MAPPED:  # a tag, and a small number or else 255 and a large one
            at += 6 if data[at + 1] == 255 else 2
        if flags & _DUMMY_LABEL:  # a tag, a length and a text, which stands for the element
            if _number(data, at + 1, 4) != 1 or data[at + 5] != _STAR:
                return end
            at += 6
        codes[atom] = code + (1 << _AROMATIC_BIT if flags & _AROMATIC else 0)
    return at


@subroutine
def _read_bonds(
    data: bytes, at: int, end: int, width: int, codes: Ints, bonds: Ints, first: int
) -> int:
    if at >= end or data[at] != _BEGIN_BONDS:
        return end
    at += 1
    for bond in range(len(bonds)):
        for side in range(2):
            atom, at = _number(data, at, width), at + width
            if atom >= len(codes):
                return end
            bonds[bond, side] = first + atom
            codes[atom] += 1 << _DEGREE_BIT
        flags, at = data[at], at + 1
        bonds[bond, 2] = data[at] if flags & _NOT_SINGLE else 1
        at += (1 if flags & _NOT_SINGLE else 0) + (1 if flags & _DIRECTED else 0)
        if flags & _STEREO:  # its kind, a number of atoms, and those atoms
            at += 2 + width * _number(data, at + 1, 1)
        if flags & ~(_AROMATIC | _CONJUGATED | _NOT_SINGLE | _DIRECTED | _STEREO) or at >= end:
            return end
    return at


@subroutine
def _read_rings(data: bytes, at: int, end: int, width: int, codes: Ints) -> int:
    if at >= end or data[at] != _BEGIN_RINGS:
        return end
    rings, at = _number(data, at + 1, 4), at + 5
    for _ in range(rings):
        size, at = _number(data, at, width), at + width
        if at + size * width >= end:
            return end
        for _ in range(size):
            atom, at = _number(data, at, width), at + width
            if atom >= len(codes):
                return end
            codes[atom] |= 1 << _RING_BIT
    return at


@inline
def _number(data: bytes, at: int, width: int) -> int:
    """An unsigned number, with its lowest byte first."""
    number = 0
    for place in range(width):
        number |= data[at + place] << 8 * place
    return number
