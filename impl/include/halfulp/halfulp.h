#pragma once

/* The C interface. Elements are bit patterns in the smallest of 1, 2, 4 or 8 bytes that holds the
 * format, in the host's byte order, at any alignment. A converter may be shared between threads. */

#include <stddef.h> /* NOLINT(modernize-deprecated-headers): this header is C. */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif
#ifdef __cplusplus
extern "C" {
#endif

typedef struct halfulp_converter halfulp_converter; /* NOLINT(modernize-use-using) */

/* Opens a conversion such as "from=f32 to=f16 round=rtz". On failure it returns NULL and, unless
 * `error` is NULL, writes the cause there as a terminated string of at most `error_size` bytes. */
halfulp_converter* halfulp_open(const char* conversion, char* error, size_t error_size);

/* Converts `n` elements. The buffers must not overlap, except that they may be the same one when
 * the target's elements are no larger than the source's. */
void halfulp_convert(const halfulp_converter* converter, const void* in, void* out, size_t n);

/* The same, for a piece of a job that starts at element `first_index`. With `seed`, the pieces
 * give the bits that one call on the whole job would. */
void halfulp_convert_at(const halfulp_converter* converter, const void* in, void* out, size_t n,
                        uint64_t first_index);

/* The same, with each element's R taken from `random` instead of from the `random` or `seed` key.
 * Its elements are the smallest of 1, 2, 4 or 8 bytes that holds `random-bits`. */
void halfulp_convert_with_random(const halfulp_converter* converter, const void* in, void* out,
                                 size_t n, const void* random);

/* Closing NULL does nothing. */
void halfulp_close(halfulp_converter* converter);

/* Arithmetic, element by element. A calculator may be shared between threads. */

typedef struct halfulp_calculator halfulp_calculator; /* NOLINT(modernize-use-using) */

/* Opens an operation such as "op=add from=f16 to=f16". It fails as halfulp_open does. */
halfulp_calculator* halfulp_calculator_open(const char* operation, char* error, size_t error_size);

/* Computes `n` results. Operands that the operation does not take may be NULL. `out` must not
 * overlap an operand, except that it may be the same buffer when its elements are no larger.
 * `first_index` is the position of the first result, from which `seed` draws R. */
void halfulp_compute(const halfulp_calculator* calculator, const void* a, const void* b,
                     const void* c, void* out, size_t n, uint64_t first_index);

/* Closing NULL does nothing. */
void halfulp_calculator_close(halfulp_calculator* calculator);

/* Block formats. Scales take a byte each, and a short last block is padded with zeros. No two
 * buffers may overlap. A quantizer may be shared between threads. */

typedef struct halfulp_quantizer halfulp_quantizer; /* NOLINT(modernize-use-using) */

/* Opens a quantisation such as "from=bf16 format=mxfp4 scale=even". It fails as halfulp_open does.
 */
halfulp_quantizer* halfulp_quantizer_open(const char* quantization, char* error, size_t error_size);

/* The sizes of the two buffers that hold `n` values. */
size_t halfulp_scale_bytes(const halfulp_quantizer* quantizer, size_t n);
size_t halfulp_element_bytes(const halfulp_quantizer* quantizer, size_t n);

/* NVFP4's scale for a whole tensor. It is 1 for the MX formats. */
float halfulp_tensor_scale(const halfulp_quantizer* quantizer, const void* values, size_t n);

/* Both return 0, or -1 if memory ran out or `tensor_scale` is not positive and finite, or, for the
 * MX formats, 1. `first_index` is the position of the first value, from which `seed` draws R. */
int halfulp_quantize(const halfulp_quantizer* quantizer, const void* values, size_t n, void* scales,
                     void* elements, float tensor_scale, uint64_t first_index);
int halfulp_dequantize(const halfulp_quantizer* quantizer, const void* scales, const void* elements,
                       void* values, size_t n, float tensor_scale);

/* Closing NULL does nothing. */
void halfulp_quantizer_close(halfulp_quantizer* quantizer);

#ifdef __cplusplus
}
#endif
#ifdef __GNUC__
#pragma GCC visibility pop
#endif
