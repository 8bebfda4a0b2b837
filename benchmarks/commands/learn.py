"""Reading molecules, against RDKit's parser alone, and each learning command."""

import csv
import gzip
from pathlib import Path

from benchmarks.commands import Case, Input, command, data, snippet
from benchmarks.speed.inputs import DATA


def smiles_of(name: str) -> list[str]:
    if DATA is None:
        raise FileNotFoundError(f"needs {name} under QLOGIC_DATA")
    with gzip.open(DATA / "molecules" / name / "mapping/mol.csv.gz", "rt") as stream:
        return [row["smiles"] for row in csv.DictReader(stream)]


def sd_file(_: Path) -> str:
    from rdkit import Chem

    molecules = map(Chem.MolFromSmiles, smiles_of("lipophilicity"))
    blocks = map(Chem.MolToMolBlock, molecules)
    return "".join(f"{block}> <logd>\n{i / 7}\n\n$$$$\n" for i, block in enumerate(blocks))


def regressor(path: Path) -> None:
    from qlogic.learn import QWLRegressor

    smiles = smiles_of("ogbg_molesol")
    QWLRegressor(depth=3).fit(smiles, list(map(len, smiles))).save(path)


def molecules(name: str) -> dict[str, Input]:
    return {name: data(f"molecules/{name}")}


def tu(name: str) -> dict[str, Input]:
    return {f"{name}.zip": data(f"tu/{name}.zip")}


def tabulating(source: dict[str, Input], output: str = "table.npz", logic: str = "") -> Case:
    """Against an audit of the same data, under the same logic if one is named."""
    [name], chosen = source, logic and f" --logic '{logic}'"
    audit = command(line := f"audit {name}{chosen}", line, source)
    title = f"tabulate {name.partition('.')[0]} to {output}" + (logic and f", {logic}")
    return command(title, f"tabulate {name}{chosen} -o {output}", source, yardstick=audit)


HIV, BACE = molecules("ogbg_molhiv"), molecules("ogbg_molbace")
SAVED: dict[str, Input] = {"sizes.qlr": regressor, "amide.csv": lambda _: "smiles\nCCCC(=O)N\n"}
PARSE = snippet(
    "RDKit parses molhiv",
    "for text in smiles: Chem.MolFromSmiles(text)",
    {"molhiv.smi": lambda _: "\n".join(smiles_of("ogbg_molhiv"))},
    setup="from rdkit import Chem; smiles = open('molhiv.smi').read().split()",
)

CASES = [
    command("audit molhiv, one core", "audit ogbg_molhiv --jobs 1", HIV, yardstick=PARSE),
    command("audit molhiv", "audit ogbg_molhiv", HIV, yardstick=PARSE),
    command("audit an SD file", "audit lipo.sdf", {"lipo.sdf": sd_file}),
    command("audit tox21", "audit tox21.csv.gz", molecules("tox21.csv.gz")),
    command(
        "audit CSL, 3 variables",
        "audit csl.g6 --logic 'graded with 3 variables'",
        {"csl.g6": data("expressivity/csl.g6")},
    ),
    *(tabulating(tu(name)) for name in ("PROTEINS", "REDDIT-BINARY", "DD")),
    tabulating(molecules("BBBP.csv.gz")),
    tabulating(tu("NCI1"), "table.csv.gz"),
    *(tabulating(tu("NCI1"), logic=logic) for logic in ("majority", "more", "even")),
    command("predict one molecule", "predict sizes.qlr amide.csv", SAVED),
    command("predict molbace, with reasons", "predict sizes.qlr ogbg_molbace --why", SAVED | BACE),
    command("classify ENZYMES", "classify ENZYMES.zip --folds 3 --jobs 1", tu("ENZYMES")),
    command("classify cora", "classify cora.npz", {"cora.npz": data("nodes/cora.npz")}),
    command("regress molesol", "regress ogbg_molesol", molecules("ogbg_molesol")),
    command("explain Mutagenicity", "explain Mutagenicity.zip", tu("Mutagenicity")),
    command("study molbace", "study ogbg_molbace --target Class --jobs 1", BACE),
]
