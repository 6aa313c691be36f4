// Checks to_bf16_sra against vectors.hex, from
//   verify gen --from f32 --to bf16 --round sra --random-bits 16 --tininess before \
//     --with random,flags,mask --format readmemh -o vectors.hex
module vectors_tb;
  parameter COUNT = 0;  // The number of words in the file.

  reg [103:0] vectors[0:COUNT-1];
  reg [31:0] x, random;
  reg [15:0] expected, mask;
  reg [7:0] expected_flags;
  wire [15:0] y;
  wire [7:0] flags;

  to_bf16_sra dut (x, random[15:0], y, flags);

  initial begin
    if (COUNT == 0) $fatal(1, "set COUNT");
    $readmemh("vectors.hex", vectors);
    foreach (vectors[i]) begin
      if ($isunknown(vectors[i])) $fatal(1, "vector %0d was not read", i);
      {random, expected_flags, mask, x, expected} = vectors[i];
      #1;
      if (((y ^ expected) & mask) !== 0 || flags !== expected_flags)
        $fatal(1, "%h with R %h gives %h and flags %h, not %h and %h", x, random, y, flags,
               expected, expected_flags);
    end
    $display("PASS: %0d vectors", COUNT);
  end
endmodule
