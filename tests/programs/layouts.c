/* Each function returns a constant that depends on the target's layout. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 words __attribute__((vector_size(16)));
typedef u8 bytes __attribute__((vector_size(8)));
typedef u16 halves __attribute__((vector_size(8)));

struct mixed { u8 a; u64 b; u16 c; double d; void *e; u32 f; };
struct with_vector { u32 first; words lanes; u32 last; };
struct __attribute__((packed)) tight { u8 a; u32 b; u16 c; };
struct fields { u32 a : 3, b : 11; int c : 7; u64 d : 35; u8 e; };
struct nested { u8 tag; struct { u16 x; long y; } inner[2]; long double z; u32 end; };
static const u32 counting[24] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};

u64 member_of_copied_words(void) {
  struct mixed m;
  __builtin_memcpy(&m, counting, sizeof m);
  return m.b + m.c * 1000 + m.f * 1000000;
}
u64 member_behind_a_vector(void) {
  struct with_vector v;
  __builtin_memcpy(&v, counting, sizeof v);
  return v.last * 100 + v.lanes[1];
}
u64 nested_members(void) {
  struct nested n;
  __builtin_memcpy(&n, counting, sizeof n);
  return n.inner[1].x + n.inner[1].y * 1000 + n.end * 1000000;
}
u64 members_through_words(void) {
  union { struct mixed m; u32 w[sizeof(struct mixed) / 4]; } u;
  __builtin_memset(&u, 0, sizeof u);
  u.m.a = 1, u.m.b = 0x0102030405060708, u.m.c = 9, u.m.f = 77;
  return u.w[0] + 3ull * u.w[1] + 5ull * u.w[2] + 7ull * u.w[3] + 11ull * u.w[4] + 13ull * u.w[7];
}
u64 bytes_of_a_word(void) {
  union { u64 whole; u8 b[8]; u16 h[4]; u32 w[2]; } u;
  u.whole = 0x1122334455667788;
  u.b[2] = 0xEE;
  return u.h[1] + ((u64)u.w[1] << 16) + u.b[7];
}
u64 half_of_a_double(void) {
  union { double d; u32 w[2]; } u;
  u.d = 1.5;
  return u.w[0] * 3ull + u.w[1];
}
u64 packed_members(void) {
  union { struct tight t; u8 b[7]; } u;
  u.t.a = 1, u.t.b = 0x02030405, u.t.c = 0x0607;
  return u.b[1] * 10000 + u.b[4] * 100 + u.b[5];
}
u64 bits_of_fields(void) {
  union { struct fields f; u8 b[sizeof(struct fields)]; } u;
  __builtin_memset(&u, 0, sizeof u);
  u.f.a = 5, u.f.b = 1234, u.f.c = -3, u.f.d = 0x512345678, u.f.e = 9;
  return u.b[0] + (u.b[1] << 8) + (u.b[2] << 16) + ((u64)u.b[6] << 32) + ((u64)u.b[7] << 40);
}
u64 fields_of_bits(void) {
  struct fields f;
  __builtin_memset(&f, 0x5B, sizeof f);
  ((u8 *)&f)[1] = 0xC4;
  return f.a + f.b * 8 + f.c * 100000ll + f.d;
}
u64 lanes_cut_anew(void) {
  bytes b = {1, 2, 3, 4, 5, 6, 7, 8};
  halves h = (halves)b;
  return (u64)(h + h) + h[1];
}
u64 lanes_through_memory(void) {
  union { words v; u64 d[2]; u8 b[16]; } u;
  u.v = (words){1, 2, 3, 4};
  u.b[5] = 9;
  return u.d[0] ^ u.d[1] << 4;
}
u64 pointers_in_an_array(void) {
  union { void *p[4]; u32 w[8]; } u;
  __builtin_memset(&u, 1, sizeof u);
  u.p[1] = 0;
  return u.w[1] + 2ull * u.w[2] + 4ull * u.w[3];
}
