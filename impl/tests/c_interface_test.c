/* Built as C, against the shared library alone. */

#include <stdio.h>
#include <string.h>

#include "halfulp/halfulp.h"

static int expect(int holds, const char* what) {
  if (!holds) printf("FAILED: %s\n", what);
  return holds ? 0 : 1;
}

static int check_arithmetic(void) {
  int failures = 0;
  char error[200];
  const uint16_t a[2] = {0x520b, 0x4000};
  const uint16_t b[2] = {0x00e9, 0x4200};
  const uint16_t c[2] = {0x2ff6, 0x3c00};
  uint16_t out[2] = {0};

  halfulp_calculator* calculator = halfulp_calculator_open("op=fma from=f16 to=f16", NULL, 0);
  if (expect(calculator != NULL, "opening an operation")) return 1;
  halfulp_compute(calculator, a, b, c, out, 2, 0);
  failures += expect(out[0] == 0x3001 && out[1] == 0x4700, "fma");
  halfulp_calculator_close(calculator);

  /* 2/3 is a third of a step past 0x3955. This seed's first draws are 1, 0, 2, 0 and 3. */
  calculator = halfulp_calculator_open(
      "op=div from=f16 to=f16 round=sra random-bits=2 seed=1234567", NULL, 0);
  halfulp_compute(calculator, a + 1, b + 1, NULL, out, 1, 2);
  halfulp_compute(calculator, a + 1, b + 1, NULL, out + 1, 1, 4);
  failures += expect(out[0] == 0x3955 && out[1] == 0x3956, "a quotient's R by position");
  halfulp_calculator_close(calculator);

  calculator = halfulp_calculator_open("op=pow from=f16 to=f16", error, sizeof error);
  failures += expect(calculator == NULL && strstr(error, "sqrt") != NULL, "an unknown operation");
  failures += expect(halfulp_open("op=add from=f16 to=f16", NULL, 0) == NULL, "op in a conversion");
  failures += expect(halfulp_calculator_open(NULL, NULL, 0) == NULL, "no operation");
  halfulp_calculator_close(NULL);
  return failures;
}

int main(void) {
  int failures = check_arithmetic();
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
