// f32 to bf16 under round=sra, random-bits=16 and tininess=before.
module to_bf16_sra (
    input  [31:0] x,
    input  [15:0] random,
    output [15:0] y,
    output [ 7:0] flags  // TestFloat's: invalid is 10, overflow 04, underflow 02 and inexact 01.
);
  wire is_finite = ~&x[30:23];
  wire is_nan = !is_finite && |x[22:0];
  wire [30:0] sum = x[30:0] + random;

  wire invalid = is_nan && !x[22];
  wire inexact = is_finite && |x[15:0];
  wire overflow = is_finite && &sum[30:23];
  wire underflow = inexact && ~|x[30:23];

  // One NaN for all, which the vectors' mask allows.
  assign y = is_nan ? 16'h7fff : {x[31], sum[30:16]};
  assign flags = {3'b0, invalid, 1'b0, overflow, underflow, inexact};
endmodule
