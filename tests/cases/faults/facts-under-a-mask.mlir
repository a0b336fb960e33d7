// RUN: dfa opt %s -O | dfa run - --args '[1, 0]' | grep -Fx "[7, 9]"
// RUN: dfa check %s --analysis ranges
// A masked read also gives lanes of the value that its `vector.mask` passes through.
func.func @main(%mask: vector<2xi1>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i8
  %sevens = arith.constant dense<7> : tensor<2xi8>
  %nines = arith.constant dense<9> : vector<2xi8>
  %r = vector.mask %mask, %nines {
    vector.transfer_read %sevens[%c0], %seven : tensor<2xi8>, vector<2xi8>
  } : vector<2xi1> -> vector<2xi8>
  return %r : vector<2xi8>
}
