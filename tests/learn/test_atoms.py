"""Reading molecules in bulk, held against RDKit's public calls."""

import random

import pytest

from qlogic.learn import atoms, load_dataset, rdkit_jobs, read_smiles

Chem = pytest.importorskip("rdkit.Chem")

USUAL = [
    "C", "C[NH3+].[Cl-]", "c1cc[nH]c1[13CH2:4][C@H](F)/C=C/[O-]", "N->[Fe+3]", "*CC(*)c1ccccc1",
    "[CH3:1000][O:127][CH2:128]", "[H+].[H][H]", "[CH2]C#N", "C12C3C4C1C5C2C3C45", "[Mo]$[Mo]",
    "O=N(=O)C1=CC=CC=C1", "F[Pt@SP1](Cl)(Br)I", "[Og]", "C1" + "C" * 253 + "C1",
    "C1" + "C" * 254 + "C1", "F/C=C/" + "C1CC1" * 100, "*" + "(C)" * 300,
]  # fmt: skip
PIECES = (
    "C C C N O S P c1ccccc1 c1cc[nH]c1 C1=CC=CN=C1 C2 C2 n c =O (=O) (C) (F) #N = / \\ . -> * Cl "
    "[C@H] [C@@H] [C@] [S@H] [S@@H] [P@H] [N@H+] [N@@H] [Fe@H] [Si@TH1H] [Pt@SP1H] [Co@OH1H2] "
    ": [B@H] [H] ([H]) ([2H]) [#1] [H-] [Hg] [O-] [N+] [CH2] [Cu] [Na+] N(=O)=O [13CH3:2] [Al]"
)


def asked(molecule):
    """Each atom's propositions, and the edges."""
    labels = [
        {a.GetSymbol(), f"degree{a.GetDegree()}", f"hydrogens{a.GetTotalNumHs()}"}
        | ({f"charge{a.GetFormalCharge():+}"} if a.GetFormalCharge() else set())
        | ({"ring"} if a.IsInRing() else set())
        | ({"aromatic"} if a.GetIsAromatic() else set())
        for a in molecule.GetAtoms()
    ]
    bonds = [(b.GetBeginAtomIdx(), b.GetEndAtomIdx(), b.GetBondType()) for b in molecule.GetBonds()]
    return labels, {(*e, str(kind).lower()) for a, b, kind in bonds for e in ((a, b), (b, a))}


def read(given):
    return [
        ([set(g.propositions(w)) for w in g.worlds], set(g.edges)) for g in read_smiles(given)[0]
    ]


@pytest.mark.parametrize("work", [0, 10**9], ids=["interpreted", "compiled"])
def test_the_kernel_reads_usual_molecules_without_asking(monkeypatch, work):
    kernel = type(atoms._read_all)(atoms._read_all._function)
    monkeypatch.setattr(atoms._read_all, "sized", lambda _: kernel.sized(work))
    monkeypatch.delattr(atoms, "_ask")
    assert read(USUAL) == [asked(Chem.MolFromSmiles(text)) for text in USUAL]


def test_rdkit_is_asked_about_queries_residues_and_labels():
    labeled = Chem.MolFromSmiles("*CO")
    labeled.GetAtomWithIdx(0).SetProp("dummyLabel", "R1")
    rare = [
        labeled,
        Chem.MolFromSequence("GW"),
        Chem.MolFromSmarts("[#6]-[#8]"),
        Chem.MolFromSmiles("C~C"),
    ]
    molecules = [each for one in rare for each in (one, Chem.MolFromSmiles("c1ccccc1O"))]
    for molecule in molecules:
        Chem.SanitizeMol(molecule)
    assert read(molecules) == list(map(asked, molecules))


def test_rdkit_is_asked_under_another_version_of_its_format(monkeypatch):
    expected = read(["", *USUAL])
    monkeypatch.setattr(atoms, "_VERSION", 0)
    assert read(["", *USUAL]) == expected


def test_the_steps_that_are_left_out_change_no_graph_and_no_verdict(count=4000):
    rng, settings = random.Random(0), Chem.RemoveHsParameters()
    settings.removeDefiningBondStereo = settings.removeDummyNeighbors = True
    settings.removeHydrides = settings.removeIsotopes = settings.removeNontetrahedralNeighbors = (
        True
    )

    def expected(text):
        if (molecule := Chem.MolFromSmiles(text)) is None:
            return [], set()
        try:
            has_hydrogens = molecule.GetNumAtoms() > molecule.GetNumHeavyAtoms()
            return asked(Chem.RemoveHs(molecule, settings) if has_hydrogens else molecule)
        except Chem.MolSanitizeException:
            return [], set()

    texts = ["".join(rng.choices(PIECES.split(), k=rng.randint(1, 7))) for _ in range(count)]
    found = read(texts)
    assert count / 50 < sum(bool(labels) for labels, _ in found) < count * 0.9
    with rdkit_jobs.import_rdkit().rdBase.BlockLogs():
        assert [
            text for text, graph in zip(texts, found, strict=True) if graph != expected(text)
        ] == []


def test_runs_in_several_processes_give_the_same_data(monkeypatch, tmp_path):
    smiles = [f"C1{'C' * k}C1{tail}" for k in range(1, 12) for tail in ("O", "=N", "(C)(C)C")]
    blocks = (Chem.MolToMolBlock(Chem.MolFromSmiles(text, sanitize=False)) for text in smiles)
    path = tmp_path / "rings.sdf"
    path.write_text("".join(f"{b}> <active>\n{i % 2}\n\n$$$$\n" for i, b in enumerate(blocks)))
    whole = load_dataset(path, split="scaffold")
    monkeypatch.setattr(rdkit_jobs, "RUN_WORK", 60)
    monkeypatch.setattr(rdkit_jobs, "PARALLEL_WORK", 0)
    parts = load_dataset(path, split="scaffold", jobs=2)
    assert list(parts.graphs) == list(whole.graphs)
    assert (parts.smiles, parts.problems) == (whole.smiles, whole.problems)
    assert len(parts.problems) == 11
    assert parts.groups.tolist() == whole.groups.tolist()


def test_a_molecule_that_fails_rdkits_own_checks_is_refused_in_its_row():
    hub = "[U]" + "(C)" * 130
    graphs, problems = read_smiles(["CO", hub, Chem.MolFromSmiles(hub, sanitize=False), "N"])
    expected = {1: "RDKit refuses it", 2: "RDKit refuses it"} if problems else {}
    assert problems == expected  # older versions of RDKit read it
    assert graphs.sizes.tolist() == ([2, 0, 0, 1] if problems else [2, 131, 131, 1])
