// Sums the first n numbers, each capped at `limit`, the way a simple front end would emit it.
func.func @capped_sum(%n: index, %limit: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sum = memref.alloca() : memref<i32>
  %last = memref.alloca() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %last[] : memref<i32>
    %small = arith.cmpi slt, %x, %limit : i32
    %term = arith.select %small, %x, %limit : i32
    %old = memref.load %sum[] : memref<i32>
    scf.if %small {
      %grown = arith.addi %old, %term : i32
      memref.store %grown, %sum[] : memref<i32>
    } else {
      %capped = arith.addi %old, %term : i32
      memref.store %capped, %sum[] : memref<i32>
    }
  }
  %result = memref.load %sum[] : memref<i32>
  return %result : i32
}
