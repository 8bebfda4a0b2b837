"""Molecules as Kripke models: atoms are worlds, and bond types are relations."""

import functools
import sys
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qlogic.errors import ArgumentError, MissingExtraError, listing
from qlogic.learn.featurization import Featurization, FeaturizedGraphs
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import offsets_of, pack_edges, pack_labels
from qlogic.progress import task

__all__ = [
    "ATOM_FEATURES",
    "atom_denials",
    "check_atom_features",
    "import_rdkit",
    "is_rdkit_molecule",
    "is_smiles",
    "read_molecules",
    "read_smiles",
]

# Each feature's method on an RDKit atom, and the proposition, if any, that a value gives.
_FEATURES: dict[str, tuple[str, Callable[[Any], str | None]]] = {
    "element": ("GetSymbol", str),
    "degree": ("GetDegree", "degree{}".format),
    "hydrogens": ("GetTotalNumHs", "hydrogens{}".format),
    "charge": ("GetFormalCharge", lambda charge: f"charge{charge:+}" if charge else None),
    "ring": ("IsInRing", lambda holds: "ring" if holds else None),
    "aromatic": ("GetIsAromatic", lambda holds: "aromatic" if holds else None),
}
ATOM_FEATURES = tuple(_FEATURES)
# The kinds of hydrogen that RDKit keeps as atoms unless it is told otherwise.
_KEPT_HYDROGENS = (
    "DefiningBondStereo", "DummyNeighbors", "Hydrides", "Isotopes", "NontetrahedralNeighbors"
)  # fmt: skip


@functools.lru_cache(maxsize=16)
def atom_denials(
    features: tuple[str, ...], known: tuple[str, ...]
) -> Callable[[frozenset[str]], list[str]]:
    """For an atom's propositions, those that a formula must deny to hold at such atoms alone.

    An element, a degree, a number of hydrogens or a charge rules out all others by itself.

    >>> atom_denials(("element", "charge", "ring"), ("C", "N"))(frozenset("N"))
    ['ring', 'charge+1', 'charge-1']
    """
    flags: list[str] = [name for name in ("ring", "aromatic") if name in features]
    usual = ["charge+1", "charge-1"] if "charge" in features else []
    charges = sorted({*usual, *(name for name in known if name.startswith("charge"))})

    def denied(label: frozenset[str]) -> list[str]:
        is_charged = any(name.startswith("charge") for name in label)
        return flags if is_charged else flags + charges

    return denied


def check_atom_features(features: str | Sequence[str] | None) -> tuple[str, ...]:
    """The features named in a list or in comma-separated text; all of them for None or "all"."""
    if features is None or features == "all":
        return ATOM_FEATURES
    names = [
        name.strip() for name in (features.split(",") if isinstance(features, str) else features)
    ]
    if not names or not set(names) <= set(ATOM_FEATURES):
        raise ArgumentError(
            f"atom features are 'all' or some of {listing(ATOM_FEATURES)}, not {features!r}"
        )
    return tuple(name for name in ATOM_FEATURES if name in names)


def read_smiles(
    smiles: Sequence[Any], atom_features: str | Sequence[str] | None = None
) -> tuple[FeaturizedGraphs, dict[int, str]]:
    """A graph for each SMILES string or RDKit molecule, and by index why any was refused.

    A refused molecule stays in its place as an empty graph, so that no later one moves.
    Hydrogens are counted on their atoms, and are not worlds, unless there is no one other atom
    to count them on, as in `[H+]`. Isotopes and stereochemistry are left out.

    >>> graphs, problems = read_smiles(["C=O", "", "[Na+]"], "element, charge")
    >>> graphs[0].relations, sorted(graphs[2].propositions(0)), problems
    (('double',), ['Na', 'charge+1'], {1: 'the SMILES is empty'})
    """
    if isinstance(smiles, str):
        raise ArgumentError("expected a list of SMILES strings, not one string")
    return read_molecules(smiles, Featurization(check_atom_features(atom_features)))


def read_molecules(
    smiles: Sequence[Any], like: Featurization
) -> tuple[FeaturizedGraphs, dict[int, str]]:
    """`read_smiles` with these atom features. In version 1, RDKit's kept hydrogens are worlds."""
    features = check_atom_features(like.atom_features)
    removed = () if like.is_version_1 else _KEPT_HYDROGENS
    union, problems = _Union(features), {}
    with import_rdkit().rdBase.BlockLogs(), task("Reading molecules", len(smiles)) as progress:
        for row, given in enumerate(smiles):
            if (molecule := _molecule(given, removed)) is None:
                problems[row] = _why_refused(given)
            union.add(molecule)
            progress.advance()
    return Featurization(features).finish(union.collection()), problems


def is_smiles(text: str) -> bool:
    """Whether RDKit reads the text as a molecule."""
    with import_rdkit().rdBase.BlockLogs():
        return _parse(text.strip()) is not None


def is_rdkit_molecule(item: object) -> bool:
    return "rdkit.Chem" in sys.modules and isinstance(item, import_rdkit().Chem.Mol)


class _Union:
    """Gathers the atoms and bonds of many molecules in flat arrays."""

    def __init__(self, features: tuple[str, ...]) -> None:
        self._getters = [getattr(import_rdkit().Chem.Atom, _FEATURES[name][0]) for name in features]
        self._namers = [_FEATURES[name][1] for name in features]
        self._kinds: dict[tuple[Any, ...], int] = {}
        self._atoms, self._bonds = array("i"), array("i")
        self._sizes: list[int] = []

    def add(self, molecule: Any) -> None:
        self._sizes.append(0 if molecule is None else molecule.GetNumAtoms())
        if molecule is None:
            return
        first, kinds = len(self._atoms), self._kinds
        atoms = list(map(molecule.GetAtomWithIdx, range(self._sizes[-1])))
        for kind in zip(*(map(getter, atoms) for getter in self._getters), strict=True):
            self._atoms.append(kinds.setdefault(kind, len(kinds)))
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            ends = first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()
            self._bonds.extend((*ends, bond.GetBondType()))

    def collection(self) -> GraphCollection:
        size = len(self._atoms)
        sets = [
            frozenset(filter(None, (name(v) for name, v in zip(self._namers, kind, strict=True))))
            for kind in self._kinds
        ]
        begins, ends, types = np.array(self._bonds, dtype=np.int32).reshape(-1, 3).T
        known = import_rdkit().Chem.BondType.values
        names = [str(known.get(number)).lower() for number in range(max(known) + 1)]
        edges = pack_edges(
            size, np.append(begins, ends), np.append(ends, begins), np.tile(types, 2), names
        )
        labels = pack_labels(np.array(self._atoms, dtype=np.int32), sets)
        union = KripkeModel.from_packed(range(size), labels, edges)
        return GraphCollection(union, offsets_of(self._sizes))


def _molecule(given: Any, removed: Sequence[str]) -> Any:
    """A sanitized molecule with its hydrogens counted on their atoms, or None."""
    chem = import_rdkit().Chem
    if isinstance(given, str):
        molecule = _parse(given.strip())
    elif is_rdkit_molecule(given) and given.GetNumAtoms():
        molecule = chem.Mol(given)
        if chem.SanitizeMol(molecule, catchErrors=True):
            return None
    else:
        return None
    if molecule is None or molecule.GetNumAtoms() == molecule.GetNumHeavyAtoms():
        return molecule
    settings = chem.RemoveHsParameters()
    for kind in removed:
        setattr(settings, f"remove{kind}", True)
    try:
        return chem.RemoveHs(molecule, settings)
    except chem.MolSanitizeException:
        return None


def _parse(text: str, sanitize: bool = True) -> Any:
    # RDKit stops reading at a character that is not ASCII, and takes what follows a space for a
    # name. Either would turn a mistyped molecule into another one.
    if not text or not text.isascii() or not text.isprintable():
        return None
    chem = import_rdkit().Chem
    settings = chem.SmilesParserParams()
    settings.parseName, settings.sanitize, settings.removeHs = False, sanitize, sanitize
    return chem.MolFromSmiles(text, settings)


def _why_refused(given: Any) -> str:
    if is_rdkit_molecule(given):
        if not (molecule := given).GetNumAtoms():
            return "the molecule has no atoms"
    elif not (isinstance(given, str) and given.strip()):
        return "the SMILES is empty"
    elif (molecule := _parse(given.strip(), sanitize=False)) is None:
        return "this is not valid SMILES"
    faults = import_rdkit().Chem.DetectChemistryProblems(molecule)
    return "RDKit refuses it" + (f": {' '.join(faults[0].Message().split())}" if faults else "")


def import_rdkit() -> Any:
    try:
        import rdkit.Chem
    except ImportError as error:
        raise MissingExtraError.naming("chem", "reading molecules") from error
    return rdkit
