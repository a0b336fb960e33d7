"""Dataflow analysis for MLIR."""
