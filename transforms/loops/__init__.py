"""The loop passes, one in each module, and the edits that they share.

- `counted` describes a loop, and gives it other bounds or more carried values.
- `indices` has the forms that bounds are written in, and builds the ops that compute them.
- `copies` copies bodies and loops, and puts loops under conditions.
- `grouping` makes a loop run in groups of iterations, and splits off those left over.
- `elements` reads the address of a load or a store.
- `nests` is one analysis of a function, on which a pass plans all its edits.
- `motion` says what an op uses and does, and whether it must stay in its place or in its turn.
- `overlap` takes the arrays of a nest to be apart, and builds the test of that.
- `trials` edits nests on that assumption, and keeps the originals for when it fails.
- `accumulators` moves `iter_args` into memory, so that their loops can be interchanged.
- `costs` is the model by which `optimize_loops` picks a schedule.
- `regrouping` takes reductions apart, and `lanes` runs a body for several iterations at once.
- `temporaries` shrinks local arrays.
- `options` reads a pass's options.

A module with the name of a pass defines it, and `dfa.passes.registry` lists that name.
"""
