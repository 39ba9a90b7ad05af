// The CUBE's lanes and nothing else, as a yardstick for the simulator's speed. In every cycle each
// lane adds the product of two normal FP16 numbers.
module bare_array
  import pto_config_pkg::*;
  import pto_arith_pkg::*;
  import pto_matrix_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,

    input logic        start_i,
    input logic [15:0] a_i    [   ArrayRows],
    input logic [15:0] b_i    [ArrayColumns],

    output sum_t sum_o[ArrayRows*ArrayColumns]
);

  localparam int unsigned HalfFractionBits = 32'(Fp16.fraction_bits);
  localparam input_exponent_t HalfBias = input_exponent_t'(Fp16.bias);
  localparam int unsigned LowBits = Fp32FractionBits - HalfFractionBits;

  function automatic number_t widened(logic [15:0] half);
    number_t number = '0;
    number.sign = half[15];
    number.exponent = input_exponent_t'(half[14:HalfFractionBits]) - HalfBias;
    number.significand = {1'b1, half[HalfFractionBits-1:0], LowBits'(0)};
    return number;
  endfunction

  lane_control_t control_q;
  multiplicand_t a_q[ArrayRows], b_q[ArrayColumns];

  always_ff @(posedge clk_i) begin
    control_q <= '{multiply: 1'b1, arithmetic: ARITHMETIC_FLOAT, add: 1'b1, start: start_i};
    for (int row = 0; row < ArrayRows; row++) a_q[row] <= widened(a_i[row]);
    for (int column = 0; column < ArrayColumns; column++) b_q[column] <= widened(b_i[column]);
  end

  for (genvar lane = 0; lane < ArrayRows * ArrayColumns; lane++) begin : g_lane
    pto_cube_lane u_lane (
        .clk_i,
        .control_i(control_q),
        .a_i      (a_q[lane%ArrayRows]),
        .b_i      (b_q[lane/ArrayRows]),
        .addend_i ('0),
        .sum_o    (sum_o[lane])
    );
  end

endmodule
