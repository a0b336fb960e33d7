func.func private @callee(i32) -> f32
func.func @case(
    %b: i1, %i: i32, %x: index, %f: f32, %m: vector<4xi1>, %v: vector<4xi32>, %w: vector<4xf32>,
    %s: vector<[4]xf32>, %t: tensor<?xi32>, %u: tensor<*xf32>, %r: memref<4xi32>) {
  // CASE
  return
}
