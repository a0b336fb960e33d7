// The ops of a dialect that is made for these tests.
include "ShopTypes.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Shop_Op<string name, list<Trait> traits = []> : Op<Shop_Dialect, name, traits>;
class Shop_Unary<string name, list<Trait> traits> : Shop_Op<name, traits> {
  let arguments = (ins AnyType:$in);
  let results = (outs I32:$out);
  let assemblyFormat = "$in attr-dict `:` type($in)";
}
class Shop_Access<string name, dag operands, list<Trait> traits = []> : Shop_Unary<name, traits> {
  let arguments = operands;
}
def Shop_Till : Resource<"::acme::shop::Till">;

def Shop_PureOp : Shop_Unary<"pure", [Pure]>;
def Shop_RiskyOp : Shop_Unary<"risky", [NoMemoryEffect]>;
def Shop_SilentOp : Shop_Unary<"silent", []>;
def Shop_OnlySafeOp : Shop_Unary<"only_safe", [AlwaysSpeculatable]>;
def Shop_ComputedOp : Shop_Unary<"computed", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]>;
def Shop_AnywhereOp : Shop_Unary<"anywhere", [MemoryEffects<[MemWrite]>]>;
def Shop_ReadOp : Shop_Access<"read", (ins Arg<AnyMemRef, "", [MemRead]>:$in)>;
def Shop_WriteOp : Shop_Access<"write", (ins Arg<AnyMemRef, "", [MemWrite]>:$in)>;
def Shop_RingOp : Shop_Access<"ring", (ins Arg<AnyMemRef, "", [MemRead<Shop_Till>]>:$in)>;
def Shop_BothOp : Shop_Access<"both", (ins Arg<AnyMemRef, "", [MemRead]>:$in),
                              [MemoryEffects<[MemWrite]>]>;
def Shop_StartOp : Shop_Access<"start", (ins Arg<AnyMemRef, "", [MemRead]>:$in)> {
  let results = (outs Shop_Ticket:$out);
}

def Shop_AddOp : Shop_Op<"add", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins AnyType:$a, AnyType:$b);
  let results = (outs AnyType:$sum);
  let assemblyFormat = "$a `,` $b attr-dict `:` type($sum)";
}
def Shop_OpenOp : Shop_Op<"open", [TypesMatchWith<"", "box", "item",
    "::llvm::cast<BoxType>($_self).getItemType()">]> {
  let arguments = (ins Shop_Box:$box, DefaultValuedAttr<Shop_Speed, "Speed::Slow">:$speed,
                       OptionalAttr<Shop_CareAttr>:$care, UnitAttr:$gently);
  let results = (outs AnyType:$item);
  let assemblyFormat = [{
    $box (`at` $speed^)? (`keep` $care^)? (`gently` $gently^)? attr-dict `:` type($box)
  }];
}
def Shop_StackOp : Shop_Op<"stack"> {
  let arguments = (ins Shop_Crate:$crate, Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes);
  let assemblyFormat = [{
    $crate custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:` type($crate)
  }];
}
def Shop_SplitOp : Shop_Op<"split", [AttrSizedOperandSegments, AttrSizedResultSegments]> {
  let arguments = (ins Optional<I1>:$flag, Variadic<I32>:$items);
  let results = (outs Variadic<AnyInteger>:$left, Variadic<AnyFloat>:$right);
  let assemblyFormat = [{
    (`if` $flag^)? `(` $items `)` attr-dict `:` `[` type($left) `]` `[` type($right) `]`
  }];
}
def Shop_WaveOp : Shop_Op<"wave"> {
  let arguments = (ins Optional<I32>:$at);
  let assemblyFormat = "$at attr-dict";
}
def Shop_GuessOp : Shop_Unary<"guess", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let results = (outs AnyType:$out);
}
def Shop_PriceOp : Shop_Op<"price"> {
  let arguments = (ins OptionalAttr<I64Attr>:$cents);
  let assemblyFormat = "`is` (`of` custom<Euros>($cents)^)? attr-dict";
}
def Shop_OddOp : Shop_Op<"odd"> {
  let arguments = (ins Type<CPred<"isOdd($_self)">>:$any, TensorOf<[F32]>:$floats);
  let hasCustomAssemblyFormat = 1;
}

def Shop_GiveOp : Shop_Op<"give", [Pure, Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
class Shop_Scope<string name, list<Trait> traits> : Shop_Op<name,
    traits # [OpAsmOpInterface, SingleBlockImplicitTerminator<"GiveOp">]> {
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "(`->` type($outputs)^)? $body attr-dict";
  let extraClassDeclaration = [{
    static ::llvm::StringRef getDefaultDialect() { return "shop"; }
  }];
}
def Shop_ScopeOp : Shop_Scope<"scope", [RecursiveMemoryEffects]>;
def Shop_OnceOp : Shop_Scope<"once", [RecursiveMemoryEffects]>;
def Shop_MysteryOp : Shop_Scope<"mystery", []>;
def Shop_WebOp : Shop_Op<"web", [DeclareOpInterfaceMethods<RegionKindInterface>]> {
  let regions = (region AnyRegion:$body);
}
def Shop_SignOp : Shop_Op<"sign", [Pure, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name);
  let assemblyFormat = "$sym_name attr-dict";
}
def Shop_FuncOp : Shop_Op<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
}

// These two belong to a built-in dialect, which has the first.
def Shop_Math : Dialect { let name = "math"; }
def Shop_AbsOp : Op<Shop_Math, "absi">;
def Shop_ExtraOp : Op<Shop_Math, "shop_extra"> { let assemblyFormat = "`now` attr-dict"; }
