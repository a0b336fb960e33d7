// Nothing but a comment.
// -----
module {}
// -----
module @a attributes {my.b, sym_visibility = "private"} {
  module @"c d" {
  ^bb0:
  }
  builtin.module {
    "my.op"() : () -> ()
  }
}
// -----
module {}
module {}
// -----
"builtin.module"() <{sym_name = "a"}> ({
^bb0:
}) : () -> () loc("top")
// -----
// A graph region may use a value before it is defined.
"my.use"(%a, %b#1, %b) : (i1, i2, i3) -> ()
%a = "my.def"(%a) : (i1) -> i1
%b:2 = "my.def"() : () -> (i3, i2)
// -----
%a, %b:2, %c:1 = "my.def"() : () -> (i1, i2, i3, i4)
"my.def"() : () -> (i1, i2)
"my.use"(%a#0, %b #1, %c#0, %b#00, %b#01) : (i1, i3, i4, i2, i3) -> ()
%0, %-, %$a.b-c, %_ = "my.def"() : () -> (i1, i1, i1, i1)
"my.use"(%0, %-, %$a.b-c, %_) : (i1, i1, i1, i1) -> ()
// -----
"my.regions"() ({}, {
^entry:
}, {
^0(%a: i1 loc("a"), %b: i2):
  "my.jump"(%a)[^1, ^-] : (i1) -> ()
^1():
  "my.jump"()[^1] : () -> ()
^-:
  "my.end"() ({
    "my.use"(%b) : (i2) -> ()
  }) {} : () -> ()
}) : () -> ()
// -----
"my.first"() ({
  %a = "my.def"() : () -> i1
}, {
  %a = "my.def"() : () -> i2
}) : () -> ()
%a = "my.def"() : () -> i3
// -----
"my.op"() <{a = 1}> {a = 2} : () -> ()
"my.op"() <{}> : () -> ()
"my.op"() <[1, "a"]> : () -> ()
"my.op"() <3 : i8> : () -> ()
"my.o\70 \"é"() : () -> ()
"nodialect"() : () -> ()
// -----
!signature = (i1) -> i1
!bit = i1
!also = !bit
!opaque = !un.box<!bit>
#number = 5 : i8
#list = [#number, #number]
#map = affine_map<(i) -> (i + 1)>
#map1 = #map
#0 = "digits"
#dictionary = {a = #list}
%a = "my.op"(%a) <#dictionary> {a = #list, b = #0, c = memref<2x!also, #map1>} : !signature
%b = "my.op"() {a = affine_map<(i) -> (i + 2)>} : () -> tensor<2x!bit, #number>
// -----
%a = "my.def"() : () -> !un<box<1>>
"my.use"(%a) : (!un.box<1>) -> ()
// -----
#early = loc("early":1:1)
#note = "note"
func.func @f(%a: i1 loc(#late), %b: i1 {my.a} loc(#early)) {
  "my.op"() {where = #early, inner = loc(#early)} : () -> () loc(#late)
  "my.op"() : () -> () loc(fused<#note>[#early, "x"(#early)])
  cf.br ^next(%a : i1) loc(callsite(#early at #early))
^next(%c: i1 loc(#later)):
  return loc(#custom)
} loc(#later)
func.func private @g(i1 loc("dropped"))
#late = loc("late"(#early))
#later = #late
#custom = #test.custom_location<"a" * 3>
// -----
#id = distinct[0]<"a">
"my.op"() {a = #id, b = distinct[0]<"a">, c = distinct[1]<"a">, d = distinct[2]<>} : () -> ()
// -----
"my.op"() {a = dense_resource<blob> : tensor<1xi32>} : () -> ()
{-#
  dialect_resources: {
    // A comment with #-} in it.
    builtin: {blob: "0x0400000001000000"}
  }
#-}
// -----
{-# dialect_resources: {builtin: {"a b": "0x0400000001000000"}} #-}
func.func private @f() attributes {a = dense_resource<"a b"> : tensor<1xi32>}
{-# external_resources: {mine: {flag: true, text: "#-}"}} #-}
{-# #-}
// -----
func.func @unreachable() {
  return
^a:
  %0 = arith.addi %1, %1 : i8
  %1 = arith.addi %0, %0 : i8
  cf.br ^a
}
// -----
func.func @defined_further_down() -> i8 {
  cf.br ^def
^use:
  "my.region"() ({
    "my.use"(%pair#1) : (i8) -> ()
  }) : () -> ()
  return %pair#0 : i8
^def:
  %pair:2 = "my.def"() : () -> (i8, i8)
  cf.br ^use
}
// -----
func.func @default_dialect() {
  call @default_dialect() : () -> ()
  "my.region"() ({
    %0 = builtin.unrealized_conversion_cast to i1
    "my.end"() : () -> ()
  }) : () -> ()
  builtin.module {
    %0 = unrealized_conversion_cast to i1
    func.func private @inner()
  }
  "func.return"() : () -> ()
}
// -----
"func.func"() ({
  %0 = "arith.constant"() {value = 1 : i8, other} : () -> i8
  %1 = "arith.addi"(%0, %0) {overflowFlags = #arith<overflow<nuw, nsw>>} : (i8, i8) -> i8
  %2 = "arith.cmpi"(%0, %1) {predicate = 2} : (i8, i8) -> i1
  "cf.cond_br"(%2)[^a, ^a] {operand_segment_sizes = array<i32: 1, 0, 0>} : (i1) -> ()
^a:
  "func.return"() : () -> ()
}) {function_type = () -> (), sym_name = "properties_as_attributes"} : () -> ()
