"""Molecules as Kripke models: atoms are worlds, and bond types are relations."""

import functools
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from qlogic.errors import ArgumentError, listing
from qlogic.learn.atoms import structures_of
from qlogic.learn.featurization import Featurization, FeaturizedGraphs, joined_graphs
from qlogic.learn.rdkit_jobs import import_rdkit, in_runs
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import pack_edges, pack_labels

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

# For each feature of an `Atom`, the proposition, if any, that a value gives.
_FEATURES: dict[str, Callable[[Any], str | None]] = {
    "element": str,
    "degree": "degree{}".format,
    "hydrogens": "hydrogens{}".format,
    "charge": lambda charge: f"charge{charge:+}" if charge else None,
    "ring": lambda holds: "ring" if holds else None,
    "aromatic": lambda holds: "aromatic" if holds else None,
}
ATOM_FEATURES = tuple(_FEATURES)
# The kinds of hydrogen that RDKit keeps as atoms unless it is told otherwise.
_KEPT_HYDROGENS = (
    "DefiningBondStereo", "DummyNeighbors", "Hydrides", "Isotopes", "NontetrahedralNeighbors"
)  # fmt: skip
# Only with these can RDKit's search for hydrogens and stereochemistry change a graph: a hydrogen,
# an atom by number, a chiral atom with a hydrogen other than carbon, a wildcard, an extension, or
# a bond that is written as aromatic.
_NEEDS_ALL_STEPS = re.compile(r"\[[0-9]*(?:H(?![a-z])|#)|@(?:(?<![C@]@)@?H|[A-Z]{2})|[* ]|:\D")
# Steps of sanitizing that refuse no molecule, and whose results are not in its graph.
_NEEDLESS_STEPS = ("SETCONJUGATION", "SETHYBRIDIZATION", "CLEANUPATROPISOMERS", "CLEANUPCHIRALITY")
# Radicals and metals are written in brackets, and each has a step of its own.
_MAY_BE_METAL = re.compile(r"\[(?![CNOSPcnos][^a-z]|Cl|Br)")
_STEPS_FOR_BRACKETS = ("FINDRADICALS", "CLEANUP_ORGANOMETALLICS")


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
    smiles: Sequence[Any], like: Featurization, jobs: int = 1
) -> tuple[FeaturizedGraphs, dict[int, str]]:
    """`read_smiles` with these atom features. In version 1, RDKit's kept hydrogens are worlds."""
    features = check_atom_features(like.atom_features)
    read = functools.partial(_read, features, () if like.is_version_1 else _KEPT_HYDROGENS)
    smiles = list(smiles)
    graphs = joined_graphs(list(in_runs(read, smiles, "Reading molecules", jobs)))
    with import_rdkit().rdBase.BlockLogs():
        unread = np.flatnonzero(graphs.sizes == 0).tolist()
        problems = {row: _why_refused(smiles[row]) for row in unread}
    return Featurization(features).finish(graphs), problems


def is_smiles(text: str) -> bool:
    """Whether RDKit reads the text as a molecule."""
    with import_rdkit().rdBase.BlockLogs(), suppress(RuntimeError):
        return _parse(text.strip()) is not None
    return False


def is_rdkit_molecule(item: object) -> bool:
    return "rdkit.Chem" in sys.modules and isinstance(item, import_rdkit().Chem.Mol)


def _read(features: Sequence[str], removed: Sequence[str], given: Sequence[Any]) -> GraphCollection:
    chem = import_rdkit().Chem
    offsets, ids, kinds, bonds = structures_of(list(_binaries(given, removed)), chem)
    sets = [
        frozenset(filter(None, (_FEATURES[name](getattr(kind, name)) for name in features)))
        for kind in kinds
    ]
    (begins, ends, types), known = bonds.T, chem.BondType.values
    names = [str(known.get(number)).lower() for number in range(max(known) + 1)]
    edges = pack_edges(
        len(ids), np.append(begins, ends), np.append(ends, begins), np.tile(types, 2), names
    )
    union = KripkeModel.from_packed(range(len(ids)), pack_labels(ids, sets), edges)
    return GraphCollection(union, offsets)


def _binaries(given: Sequence[Any], removed: Sequence[str]) -> Iterator[bytes]:
    """Each molecule in RDKit's binary form, which is empty if it is refused.

    What can be decided first is: between calls to RDKit, Python runs from cold caches.
    """
    chem, (unsanitized, _), _ = _tools()
    parse, sanitize, binary = chem.MolFromSmiles, chem.SanitizeMol, chem.Mol.ToBinary
    bare = int(chem.PropertyPickleOptions.NoConformers)
    given = [each.strip() if isinstance(each, str) else each for each in given]
    for each, steps in zip(given, list(map(_sufficient_steps, given)), strict=True):
        try:
            molecule = parse(each, unsanitized) if steps else _molecule(each, removed)
            is_refused = molecule is None or (steps and sanitize(molecule, steps, True))
            yield b"" if is_refused else binary(molecule, bare)
        except RuntimeError:  # one of RDKit's own checks failed, as it does at a valence of 128
            yield b""


def _sufficient_steps(given: Any) -> int | None:
    """The steps of sanitizing that give this SMILES the graph of its `_molecule`, if some do."""
    if isinstance(given, str) and _is_legible(given) and not _NEEDS_ALL_STEPS.search(given):
        return _tools()[2][2 if _MAY_BE_METAL.search(given) else "[" in given]
    return None


def _molecule(given: Any, removed: Sequence[str]) -> Any:
    """A sanitized molecule with its hydrogens counted on their atoms, or None."""
    chem = import_rdkit().Chem
    if isinstance(given, str):
        molecule = _parse(given)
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
    chem, settings, _ = _tools()
    return chem.MolFromSmiles(text, settings[sanitize]) if _is_legible(text) else None


def _is_legible(text: str) -> bool:
    # RDKit stops reading at a character that is not ASCII, and takes what follows a space for a
    # name. Either would turn a mistyped molecule into another one.
    return bool(text) and text.isascii() and text.isprintable()


@functools.cache
def _tools() -> tuple[Any, list[Any], list[int]]:
    """RDKit's module; its parser's settings, without and with sanitizing; and the steps of
    sanitizing that are needed, without brackets, with them, and with metals."""
    chem = import_rdkit().Chem
    settings = [chem.SmilesParserParams(), chem.SmilesParserParams()]
    for each, sanitize in zip(settings, (False, True), strict=True):
        each.parseName, each.sanitize, each.removeHs = False, sanitize, sanitize
    flags = chem.SanitizeFlags.names
    steps = [
        flags["SANITIZE_ALL"] - sum(flags[f"SANITIZE_{step}"] for step in skipped)
        for skipped in (_NEEDLESS_STEPS + _STEPS_FOR_BRACKETS[needed:] for needed in range(3))
    ]
    return chem, settings, steps


def _why_refused(given: Any) -> str:
    if is_rdkit_molecule(given):
        if not (molecule := given).GetNumAtoms():
            return "the molecule has no atoms"
    elif not (isinstance(given, str) and given.strip()):
        return "the SMILES is empty"
    elif (molecule := _parse(given.strip(), sanitize=False)) is None:
        return "this is not valid SMILES"
    try:
        faults = import_rdkit().Chem.DetectChemistryProblems(molecule)
    except RuntimeError:
        faults = ()
    return "RDKit refuses it" + (f": {' '.join(faults[0].Message().split())}" if faults else "")
