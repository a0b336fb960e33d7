// RUN: dfa opt %s --strip-debuginfo --mlir-print-debuginfo | FileCheck %s --check-prefix=STRIP
// RUN: dfa opt %s --mlir-print-local-scope | FileCheck %s --check-prefix=LOCAL --implicit-check-not=#
// RUN: dfa opt %s --mlir-print-local-scope | mlir-opt -o /dev/null
// RUN: dfa opt %s --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=ELIDE
// RUN: dfa opt %s --cse --dce --mlir-print-ir-before=dce --mlir-print-ir-after=cse,dce -o /dev/null 2>&1 | FileCheck %s --check-prefix=DUMP --implicit-check-not=Dump
// RUN: dfa opt %s --cse --mlir-print-ir-before-all -o /dev/null 2>&1 | grep "Dump Before cse"
// RUN: { dfa opt %s --one-shot-bufferize 2>&1; test $? = 2; } | grep -e "-opt --one-shot-bufferize | dfa opt"

// STRIP-NOT: model.py
// STRIP: affine.apply {{.*}} loc(unknown)
// STRIP-NOT: model.py
// LOCAL: affine.apply affine_map<(d0) -> (d0 + 1)>(%i) loc("f"("model.py":3:4))
// ELIDE: dense_resource<__elided__> : tensor<3xi32>
// ELIDE: dense<[1, 2]>
// ELIDE: dense<7>
// DUMP: Dump After cse
// DUMP: Dump Before dce
// DUMP: Dump After dce
#next = affine_map<(d0) -> (d0 + 1)>
#line = loc("model.py":3:4)
#named = loc("f"(#line))
func.func @f(%i: index loc(#line)) -> index {
  %long = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %short = arith.constant dense<[1, 2]> : tensor<2xi32>
  %splat = arith.constant dense<7> : tensor<9xi32>
  %j = affine.apply #next(%i) loc(#named)
  return %j : index
}
