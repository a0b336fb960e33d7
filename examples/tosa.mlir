// The loop counts to ten, whatever the input. Only the sum depends on that.
func.func @main(%input: tensor<f32>) -> (tensor<i32>, tensor<f32>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %ten = "tosa.const"() <{values = dense<10> : tensor<i32>}> : () -> tensor<i32>
  %count, %sum = "tosa.while_loop"(%zero, %input) ({
  ^cond(%i: tensor<i32>, %s: tensor<f32>):
    %more = tosa.greater %ten, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^body(%i: tensor<i32>, %s: tensor<f32>):
    %first = tosa.equal %i, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %step = "tosa.cond_if"(%first) ({
      tosa.yield %ten : tensor<i32>
    }, {
      tosa.yield %one : tensor<i32>
    }) : (tensor<i1>) -> tensor<i32>
    %next = tosa.add %i, %step : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %twice = tosa.add %s, %s : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tosa.yield %next, %twice : tensor<i32>, tensor<f32>
  }) : (tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
  return %count, %sum : tensor<i32>, tensor<f32>
}
