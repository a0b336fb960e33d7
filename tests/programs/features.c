// The corners of C that an optimiser can get wrong. It prints the same on every run.
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int opaque = 3;
static _Thread_local int per_thread = 5;
static int started;

__attribute__((constructor)) static void start(void) { started = 1; }
__attribute__((destructor)) static void finish(void) { puts("finished"); }
__attribute__((weak)) int replaceable(void) { return 7; }
int original(int x) { return x + started; }
int aliased(int) __attribute__((alias("original")));
static int (*resolve(void))(int) { return original; }
int resolved(int) __attribute__((ifunc("resolve")));

static jmp_buf escape;
static void leave(int depth) {
  if (depth == 0) longjmp(escape, 42);
  leave(depth - 1);
}

static int jumps(void) {
  volatile int progress = 1;
  if (setjmp(escape) == 0) {
    progress = 2;
    leave(opaque);
    progress = 3;
  }
  return progress;
}

static int atomics(void) {
  atomic_int cell = 1;
  int expected = 4;
  atomic_fetch_add(&cell, opaque);
  atomic_compare_exchange_strong(&cell, &expected, 10);
  atomic_compare_exchange_strong(&cell, &expected, 20);
  atomic_thread_fence(memory_order_seq_cst);
  atomic_store_explicit(&cell, atomic_exchange(&cell, 0) + expected, memory_order_release);
  return atomic_load_explicit(&cell, memory_order_acquire);
}

static double sum(int count, ...) {
  va_list first, second;
  va_start(first, count);
  va_copy(second, first);
  double total = va_arg(second, int);
  while (count--) {
    total += va_arg(first, int);
    total += va_arg(first, double);
  }
  va_end(second);
  va_end(first);
  return total;
}

struct bits { unsigned low : 3; int middle : 7; unsigned long high : 40; };
struct __attribute__((packed)) packed { char tag; int value; short rest[3]; };
union pun { float real; uint32_t whole; unsigned char bytes[4]; };

static long layouts(void) {
  struct bits bits = {5, -9, 1UL << 39};
  struct packed packed = {'a', 1000, {1, 2, 3}};
  union pun pun = {.real = 1.5f};
  bits.low += opaque;
  bits.middle *= 2;
  pun.bytes[0] = 1;
  return bits.low + bits.middle + (bits.high >> 30) + packed.value + packed.rest[2] + pun.whole;
}

struct small { int x; float y; };
struct large { long items[6]; struct small inner; };

static struct small flip(struct small s) { return (struct small){(int)s.y, (float)s.x}; }
static struct large bump(struct large copy) {
  copy.items[2] += 100;
  copy.inner = flip(copy.inner);
  return copy;
}

static long structs(void) {
  struct large first = {{1, 2, 3}, {4, 5.0f}}, second = first, cleared;
  second = bump(second);
  bump(first);
  memset(&cleared, 1, sizeof cleared);
  memmove(first.items + 1, first.items, 3 * sizeof(long));
  return first.items[3] + second.items[2] + second.inner.x + cleared.inner.x;
}

static int interpret(const unsigned char *code) {
  static void *const table[] = {&&stop, &&increment, &&twice};
  int value = 0;
  goto *table[*code++];
increment:
  value += 1;
  goto *table[*code++];
twice:
  value *= 2;
  goto *table[*code++];
stop:
  return value;
}

static int triangles(int size) {
  int total = 0;
  for (int round = 1; round <= size; round++) {
    int row[round];
    for (int at = 0; at < round; at++) row[at] = at * round;
    total += row[round - 1];
  }
  return total;
}

static int classify(long value) {
  int weight = 0;
  switch (value) {
  case -1: weight += 1; // falls through
  case 0: weight += 10; break;
  case 3: return 3;
  case 1L << 40: weight = 40; break;
  default: weight = -1;
  }
  return weight;
}

static unsigned builtins(unsigned x) {
  int product;
  unsigned overflowed = __builtin_mul_overflow((int)x, 1 << 30, &product);
  __builtin_assume(x != 0);
  __builtin_prefetch(&product);
  __asm__ volatile("" : "+r"(x) : : "memory");
  if (__builtin_expect(x > 1000, 0)) __builtin_trap();
  return overflowed + __builtin_popcount(x) + __builtin_clz(x) + __builtin_ctz(x) +
         __builtin_bswap32(x) + __builtin_rotateleft32(x, 31) + abs(product >> 20) +
         __builtin_elementwise_add_sat(x, ~1u);
}

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));

static int vectors(int x) {
  ints a = {1, 2, x, 4}, b = a * a + 1;
  floats halves = __builtin_convertvector(__builtin_shufflevector(a, b, 7, 2, 5, 0), floats) / 2;
  b[1] = (int)halves[0];
  return __builtin_reduce_add(b + (a > 2)) + __builtin_reduce_max(a);
}

__attribute__((noinline)) static void scale(int *restrict to, const int *restrict from, int count) {
  for (int at = 0; at < count; at++) to[at] = from[at] > 9 ? from[at] * 3 : -from[at];
}

static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int main(void) {
  int from[40], to[40];
  for (int at = 0; at < 40; at++) from[at] = at * opaque % 17;
  scale(to, from, 37 + opaque);
  qsort(to, 40, sizeof *to, descending);
  long double third = 1.0L / opaque;
  unsigned __int128 wide = ((unsigned __int128)opaque << 100) / 7 * 5;
  _Complex double turned = __builtin_complex(1.0, (double)opaque) * __builtin_complex(0.0, 1.0);

  printf("symbols %d %d %d %d\n", replaceable(), aliased(1), resolved(2), per_thread += opaque);
  printf("jumps %d atomics %d varargs %.2f\n", jumps(), atomics(), sum(2, 1, 0.5, 2, 0.25));
  printf("layouts %ld structs %ld\n", layouts(), structs());
  printf("goto %d vla %d\n", interpret((const unsigned char[]){1, 2, 2, 1, 0}), triangles(opaque));
  printf("switch %d %d %d\n", classify(2 - opaque), classify(opaque), classify(1L << 40));
  printf("builtins %u vectors %d arrays %d %d\n", builtins(opaque), vectors(opaque), to[0], to[39]);
  printf("wide %.18Lf %lx %lx\n", third, (unsigned long)(wide >> 64), (unsigned long)wide);
  printf("complex %.1f %.1f\n", __real__ turned, __imag__ turned);
  return 0;
}
