// Exceptions, stack objects and calls that an inliner can get wrong.
#include <cstdarg>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>
#include <vector>
struct Guard { int n; ~Guard() { printf("drop %d\n", n); } };
struct Big { long a[5]; };
struct Other {};
static int plain(int x) { if (x == 3) throw x; if (x == 5) throw Other(); return x + 1; }
static int risky(int x) { Guard g{x}; if (x == 2) throw std::runtime_error("two"); return plain(x); }
static int picky(int x) { try { return risky(x); } catch (Other &) { puts("other"); return -1; } }
static int again(int x) { try { return picky(x); } catch (...) { puts("again"); throw; } }
static long take(Big b) { b.a[0] += 5; return b.a[0]; }
static int room(int n) { char *p = (char *)__builtin_alloca(n); p[n - 1] = 1; return *(volatile char *)&p[n - 1]; }
static int local(int n) { volatile int a[1000]; a[n % 1000] = 1; return a[n % 1000]; }
static void add(int *__restrict a, int *__restrict b) { *a += *b; *a += *b; }
static int sum(int n, ...) { va_list l; va_start(l, n); int s = 0; while (n--) s += va_arg(l, int); va_end(l); return s; }
static jmp_buf back;
static int jumps(int x) { if (setjmp(back)) return 7; if (x) longjmp(back, 1); return 0; }
static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static int label(int x) { static void *to[] = {&&a, &&b}; goto *to[x & 1]; a: return 1; b: return 2; }
int main() {
  Big b{{1}};
  std::vector<int> seen;
  for (int i = 0; i < 7; i++) {
    Guard outer{100 + i};
    try { seen.push_back(again(i) + take(b)); seen.at(i); }
    catch (int e) { printf("int %d\n", e); }
    catch (std::runtime_error &e) { puts(e.what()); }
    catch (std::out_of_range &) { puts("range"); }
  }
  long total = 0;
  for (int i = 0; i < 100000; i++) total += room(4000 + i % 2) + local(i);
  int x = 1, y = 2;
  add(&x, &y); add(&y, &x);
  printf("%ld %ld %d %d %d %d %d %d\n", total, b.a[0], x, y, sum(2, 3, 4), jumps(1), fib(10), label(0) + label(1));
  for (int each : seen) printf("%d\n", each);
}
