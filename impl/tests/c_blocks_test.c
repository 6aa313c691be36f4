/* The block functions, from C, against the shared library alone. */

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
  const float in[3] = {1.0F, 6.0F, -2.6F};
  float back[4] = {0, 0, 0, 9};
  uint8_t scale = 0;
  uint8_t elements[16];

  halfulp_quantizer* q = halfulp_quantizer_open("format=mxfp4", error, sizeof error);
  if (expect(q != NULL && error[0] == '\0', "opening")) return 1;
  failures += expect(halfulp_scale_bytes(q, 33) == 2 && halfulp_element_bytes(q, 3) == 16, "sizes");
  failures += expect(halfulp_quantize(q, in, 3, &scale, elements, 1, 0) == 0, "quantising");
  failures +=
      expect(scale == 0x7f && elements[0] == 0x72 && elements[1] == 0x0d && elements[15] == 0,
             "a short block");
  failures += expect(halfulp_dequantize(q, &scale, elements, back, 3, 1) == 0, "dequantising");
  failures += expect(back[0] == 1 && back[1] == 6 && back[2] == -3 && back[3] == 9, "its values");
  failures += expect(halfulp_quantize(q, NULL, 0, NULL, NULL, 1, 0) == 0, "no values in");
  failures += expect(halfulp_dequantize(q, NULL, NULL, NULL, 0, 1) == 0, "no values out");
  failures += expect(halfulp_quantize(q, in, 3, &scale, elements, 2, 0) == -1, "a scale for MX");
  halfulp_quantizer_close(q);

  const float large[2] = {1344.0F, -224.0F};
  q = halfulp_quantizer_open("format=nvfp4 recipe=torchao", NULL, 0);
  const float tensor_scale = halfulp_tensor_scale(q, large, 2);
  halfulp_quantize(q, large, 2, &scale, elements, tensor_scale, 0);
  failures += expect(tensor_scale == 0.5F && scale == 0x7e && elements[0] == 0xa7, "NVFP4");
  halfulp_quantizer_close(q);

  failures +=
      expect(halfulp_quantizer_open("format=fp4", error, sizeof error) == NULL, "a bad name");
  failures += expect(strstr(error, "mxfp4") != NULL, "its message");
  failures += expect(halfulp_quantizer_open(NULL, NULL, 5) == NULL, "no quantisation");
  halfulp_quantizer_close(NULL);
  return failures == 0 ? 0 : 1;
}
