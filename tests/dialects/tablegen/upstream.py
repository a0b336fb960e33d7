"""Loads all of MLIR's own dialects, in a process of its own, and prints what dfa makes of texts.

    python upstream.py INCLUDE_FOLDER < texts.json

It prints the number of ops, each text as dfa prints it or why it does not open, and for each
imported op a sample in the generic form with dfa's custom form of it.
"""

import json
import random
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

from samples import sample

import dfa
from dfa.dialects.tablegen import load_tablegen, registry

DEFINES_OPS = re.compile(r"(?m)^def \w*Op\b[^;{]*<")
PARTS = re.compile(r"SPIRV(?!Ops\.td)\w+\.td|SMT\w+Ops\.td|yamlgen")
"""Files that TableGen reads only as a part of another."""


def opened(text):
    try:
        return {"text": dfa.to_text(dfa.parse(text))}
    except dfa.DfaError as error:
        return {"error": error.message}


def main(include):
    paths = sorted(include.glob("mlir/Dialect/**/*.td"))
    paths = [p for p in paths if DEFINES_OPS.search(p.read_text()) and not PARTS.search(p.name)]
    wholes = [include / "mlir/Dialect" / each for each in ("SPIRV/IR/SPIRVOps.td", "SMT/IR/SMT.td")]
    names = load_tablegen(*paths, *wholes, includes=include)
    seeded = random.Random(0)
    generic = [sample(name, seeded) for name in names if registry.imported(name)]
    samples = [(text, dfa.to_text(dfa.text.parse(text))) for text in generic if text]
    texts = [opened(text) for text in json.load(sys.stdin)]
    json.dump({"ops": len(names), "texts": texts, "samples": samples}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
