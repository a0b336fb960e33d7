// Evaluates a script with Duktape and prints its value. It reads the named file, or else stdin.
#include <stdio.h>
#include <stdlib.h>

#include "duktape.h"

int main(int argc, char **argv) {
  FILE *file = argc > 1 ? fopen(argv[1], "rb") : stdin;
  if (!file) {
    perror(argv[1]);
    return 2;
  }
  static char script[1 << 20];
  size_t length = fread(script, 1, sizeof script, file);
  duk_context *context = duk_create_heap_default();
  if (!context || !feof(file)) {
    fputs("cannot load the script\n", stderr);
    return 2;
  }
  int failed = duk_peval_lstring(context, script, length);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
