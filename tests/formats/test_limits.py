"""Files past the limits are refused, in a process whose memory and time are capped."""

import gzip
import json
import os
import struct
import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import json, resource, sys
import qlogic as ql
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        print(json.dumps(repr(ql.load(path))))
    except ql.QLogicError as error:
        print(json.dumps(str(error)))
"""


def zip_bomb(path, declared=None):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("T_graph_indicator.txt", "w") as member,
    ):
        member.write(b"1\n" * 35_000_000)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("T_A.txt", "")
    if declared is not None:
        true, false = struct.pack("<I", 70_000_000), struct.pack("<I", declared)
        path.write_bytes(path.read_bytes().replace(true, false))
    return path


def test_refusals_under_a_cap(file, tmp_path):
    many = " ".join(f"n{i}" for i in range(5000))
    keys = "".join(f'<key id="k{i}"><default>1</default></key>' for i in range(5000))
    nodes = "".join(f'<node id="n{i}"/>' for i in range(5000))
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    rows = "".join(f"\na,{i}" for i in range(5000))
    banner = "%%MatrixMarket matrix coordinate pattern general"
    os.truncate(huge := file("huge.aut", ""), 3_000_000_000)
    expected = {
        huge: "limit of 2,000,000,000 bytes",
        file("states.aut", "des (0,0,1000000000000)"): "limit of 100,000,000",
        file("edges.aut", "des (0,1000000000000,1)"): "limit of 500,000,000",
        file("lie.aut", "des (0,400000000,90000000)\n(0,a,0)"): "but the file has 1",
        file("idle.aut", "des (0,0,100000000)"): "limit of 10,000,000",
        file("idle.s6", ":~~?C????"): "limit of 10,000,000",
        file("idle.net", "*Vertices 99999999"): "limit of 10,000,000",
        file("idle.mtx", f"{banner}\n99999999 99999999 0"): "limit of 10,000,000",
        file("lie.mtx", f"{banner}\n9 9 400000000\n1 1"): "and the file has 1",
        file("same.csv.gz", gzip.compress(b"a,b\n" * 5_000_000, 1)): "2 worlds, 1 edge",
        file("size.s6", ":~~~~~~~~"): "limit of 100,000,000",
        file("sum.s6", ":~~?C????\n" * 1000): "line 2: 134,217,728 worlds",
        file("lie.d6", "&~~?C????"): "but there are 0",
        file("bomb.aut.gz", gzip.compress(b"\n" * 10_000_000) * 1000): "200 times its size",
        file("same.gml.gz", gzip.compress(b"edge [ source 0 target 0 ]" * 200_000)): "200 times",
        zip_bomb(tmp_path / "bomb.zip"): "200 times its size",
        zip_bomb(tmp_path / "lie.zip", declared=10): "cannot be unpacked",
        file("deep.json", "[" * 100_000): "nested past the limit",
        file("deep.gml", "graph [ " + "a [ " * 100_000): "nested past the limit",
        file("deep.dot", "graph " + "{" * 20_000 + "}" * 20_000): "nested past the limit",
        file("deep.graphml", "<graphml>" + "<a>" * 100_000): "nested past the limit",
        file("product.dot", f"graph {{ {{{many}}} -- {{{many}}} }}"): "implies a graph that is too",
        file("keys.graphml", f"<graphml>{keys}<graph>{nodes}</graph></graphml>"): "10,000,000",
        file("wide.csv", "source,target" + "," * 5000 + rows): "limit of 10,000,000",
        file(
            "laughs.graphml", f'<!DOCTYPE g [<!ENTITY e0 "ha">{entities}]><graphml>&e12;</graphml>'
        ): "amplification",
    }
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *expected], env=environment)
    for line, (path, message) in zip(output.splitlines(), expected.items(), strict=True):
        assert message in json.loads(line), path.name
