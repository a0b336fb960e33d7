// RUN: dfa opt %s --remove-unused-functions | FileCheck %s --implicit-check-not=unused

func.func private @unused_ping() {
  call @unused_pong() : () -> ()
  return
}

func.func private @unused_pong() {
  call @unused_ping() : () -> ()
  return
}

// CHECK: func.func private @called
func.func private @called() {
  return
}

// CHECK: func.func private @mentioned
func.func private @mentioned() {
  call @called() : () -> ()
  return
}

// CHECK: func.func @public
func.func @public() attributes {table = #other.entry<@mentioned>} {
  return
}
