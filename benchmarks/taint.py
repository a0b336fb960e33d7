"""Solves the taint example, and the same analysis written for xDSL, on one file.

python benchmarks/taint.py dfa|xdsl FILE prints JSON: the CPU seconds, and the values tainted.
Reading is not timed, and the cyclic collector is off for both.
"""

import gc
import json
import runpy
import sys
import time
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "taint.py"


def with_dfa(text):
    import dfa

    taint = runpy.run_path(str(EXAMPLE))["Taint"]
    module = dfa.parse(text)
    start = time.process_time()
    facts = taint().run(module)
    seconds = time.process_time() - start
    return seconds, sum(facts[value] for op in module.walk() for value in op.results)


def with_xdsl(text):
    from xdsl.analysis.dataflow import DataFlowSolver, ProgramPoint
    from xdsl.analysis.dead_code_analysis import Executable
    from xdsl.analysis.sparse_analysis import Lattice, SparseForwardDataFlowAnalysis
    from xdsl.context import Context
    from xdsl.dialects import arith, builtin, func
    from xdsl.parser import Parser
    from xdsl.traits import Pure

    class Tainted(int):
        @classmethod
        def initial_value(cls):
            return clean

        def join(self, other):
            return self or other

    class Cell(Lattice):
        value_cls = Tainted

    class Taint(SparseForwardDataFlowAnalysis):
        def visit_operation_impl(self, op, operands, results):
            if not op.has_trait(Pure) or any(operand.value for operand in operands):
                self.set_all_to_entry_state(results)

        def set_to_entry_state(self, lattice):
            self.join(lattice, Cell(lattice.anchor, tainted))

    clean, tainted = Tainted(0), Tainted(1)
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith):
        context.load_dialect(dialect)
    function = Parser(context, text).parse_module().body.block.first_op
    start = time.process_time()
    solver = DataFlowSolver(context)
    solver.load(Taint, Cell)
    entry = ProgramPoint.at_start_of_block(function.body.block)
    solver.get_or_create_state(entry, Executable).live = True
    solver.initialize_and_run(function)
    seconds = time.process_time() - start
    values = [value for op in function.walk() for value in op.results]
    return seconds, sum(solver.lookup_state(value, Cell).value for value in values)


if __name__ == "__main__":
    gc.disable()
    solve = {"dfa": with_dfa, "xdsl": with_xdsl}[sys.argv[1]]
    print(json.dumps(solve(Path(sys.argv[2]).read_text())))
