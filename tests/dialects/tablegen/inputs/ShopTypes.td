// The types and attributes of a dialect that is made for these tests.
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Shop_Dialect : Dialect {
  let name = "shop";
  let cppNamespace = "::acme::shop";
}

def Shop_Speed : I32EnumAttr<"Speed", "speed", [
    I32EnumAttrCase<"Slow", 0, "slow">, I32EnumAttrCase<"Fast", 5, "fast">]> {
  let cppNamespace = "::acme::shop";
}
def Shop_Care : I32BitEnumAttr<"Care", "care", [I32BitEnumAttrCaseNone<"none">,
    I32BitEnumAttrCaseBit<"dry", 0>, I32BitEnumAttrCaseBit<"cold", 1>]> {
  let cppNamespace = "::acme::shop";
  let genSpecializedAttr = 0;
}
def Shop_CareAttr : EnumAttr<Shop_Dialect, Shop_Care, "care"> {
  let assemblyFormat = "`<` $value `>`";
}

def Shop_Box : TypeDef<Shop_Dialect, "Box"> {
  let mnemonic = "box";
  let parameters = (ins "::mlir::Type":$itemType, DefaultValuedParameter<"int", "1">:$count);
  let assemblyFormat = "`<` $itemType (`,` $count^)? `>`";
}
def Shop_Crate : TypeDef<Shop_Dialect, "Crate"> {
  let mnemonic = "crate";
  let parameters = (ins "int":$size);
  let hasCustomAssemblyFormat = 1;
}
def Shop_Ticket : TypeDef<Shop_Dialect, "Ticket"> { let mnemonic = "ticket"; }
def Shop_Label : AttrDef<Shop_Dialect, "Label"> {
  let mnemonic = "label";
  let parameters = (ins StringRefParameter<>:$text, "Speed":$speed,
                        OptionalArrayRefParameter<"int64_t">:$codes);
  let assemblyFormat = "`<` struct(params) `>`";
}
def Shop_Tag : AttrDef<Shop_Dialect, "Tag"> {
  let mnemonic = "tag";
  let parameters = (ins "WeightAttr":$weight);
  let assemblyFormat = "`<` $weight `>`";
}
def Shop_Shelf : TypeDef<Shop_Dialect, "Shelf"> {
  let mnemonic = "shelf";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape);
  let assemblyFormat = "`<` custom<DimensionList>($shape) `>`";
}
