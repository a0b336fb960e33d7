// RUN: dfa check --analysis %S/never-freed.py:NeverFreed --save %t.dir 2> %t; grep refuted %t
// Generated programs alone must refute this analysis.
