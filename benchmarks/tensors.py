"""Reading and printing tensor programs and weights, beside mlir-opt or jaxlib."""

from inputs import MLIR_OPT, program
from measure import alternate, median, ratio, row, table, verdict
from models import MODELS

MOST = 0.75
JAXLIB = """
import sys
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, stablehlo

registry, context = ir.DialectRegistry(), ir.Context()
_jax_mlir_ext.register_dialects(registry)
context.append_dialect_registry(registry)
stablehlo.register_dialect(context)
chlo.register_dialect(context)
module = ir.Module.parse(open(sys.argv[1]).read(), context)
sys.stdout.write(module.operation.get_asm(enable_debug_info="located" in sys.argv[1]))
"""


def reader(setup, name):
    """The command with which MLIR reads and prints this input. mlir-opt lacks StableHLO."""
    return [setup.plain / "python", "-c", JAXLIB] if name.startswith("stablehlo") else [MLIR_OPT]


def tensors(setup):
    """reading and printing tensor programs and weights, beside mlir-opt or jaxlib"""
    heads = "Input", "Size", "Compiled", "Peer", "Its time", "Ratio", f"At most {MOST}"
    table("Tensor programs and weights", *heads)
    for name in [name for name in setup.inputs if name in MODELS] or MODELS:
        path = program(name, max(MODELS[name][1] // setup.shrink, 1))
        command = reader(setup, name)
        peer = "jaxlib" if JAXLIB in command else "mlir-opt"
        commands = [[setup.compiled / "dfa", "opt", path], [*command, path]]
        ours, theirs = alternate(commands, setup.runs or 3, setup.timeout)
        share, size = ratio(ours, theirs), f"{path.stat().st_size / 1e6:.0f} MB"
        met = share <= MOST and not median(ours).capped
        row(name, size, median(ours), peer, median(theirs), f"{share:.2f}", verdict(met))
