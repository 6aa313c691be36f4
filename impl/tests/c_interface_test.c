/* Built as C, against the shared library alone. */

#include <stdio.h>
#include <string.h>

#include "halfulp/halfulp.h"

static int expect(int holds, const char* what) {
  if (!holds) printf("FAILED: %s\n", what);
  return holds ? 0 : 1;
}

int main(void) {
  int failures = 0;
  char error[200] = "stale";
  const float in[3] = {1.0F, 65520.0F, -1.000244140625F};
  uint16_t out[3] = {0};

  halfulp_converter* converter = halfulp_open("from=f32 to=f16 round=rtz", error, sizeof error);
  if (expect(converter != NULL && error[0] == '\0', "opening")) return 1;
  halfulp_convert(converter, in, out, 3);
  failures += expect(out[0] == 0x3c00 && out[1] == 0x7bff && out[2] == 0xbc00, "converting");
  halfulp_convert(converter, NULL, NULL, 0);
  halfulp_close(converter);

  /* The last input is a quarter of a step past -1. This seed's first draws are 1, 0, 2, 0 and 3. */
  const uint8_t random[3] = {3, 0, 3};
  converter = halfulp_open("from=f32 to=f16 round=sra random-bits=2 seed=1234567", NULL, 0);
  halfulp_convert_with_random(converter, in, out, 3, random);
  failures += expect(out[0] == 0x3c00 && out[1] == 0x7bff && out[2] == 0xbc01, "a buffer of R");
  halfulp_convert_at(converter, in + 2, out, 1, 2);
  halfulp_convert_at(converter, in + 2, out + 1, 1, 4);
  failures += expect(out[0] == 0xbc00 && out[1] == 0xbc01, "R by position");
  halfulp_close(converter);

  failures += expect(halfulp_open("from=f32 to=e4m3", error, sizeof error) == NULL, "a bad name");
  failures += expect(strstr(error, "f8e4m3fn") != NULL, "its message");
  failures +=
      expect(halfulp_open("nonsense", error, 4) == NULL && strlen(error) == 3, "a short buffer");
  failures += expect(halfulp_open(NULL, NULL, 0) == NULL, "no conversion");
  halfulp_close(NULL);
  return failures == 0 ? 0 : 1;
}
