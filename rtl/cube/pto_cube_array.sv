// The lanes. Each row of them shares an element of A, and each column of either half an element
// of B; the sums stay where they are.
module pto_cube_array
  import pto_config_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,

    input lane_control_t control_i,
    input multiplicand_t a_i[ArrayRows],
    input multiplicand_t b_i[Folds*ArrayColumns],

    input  sum_t [ArrayColumns-1:0][ArrayRows-1:0] addends_i,
    output sum_t                                   sums_o   [ArrayColumns][ArrayRows]
);

  for (genvar row = 0; row < ArrayRows; row++) begin : g_row
    for (genvar column = 0; column < ArrayColumns; column++) begin : g_column
      pto_cube_lane u_lane (
          .clk_i,
          .control_i,
          .a_i     (a_i[row]),
          .b_i     (b_i[row/FoldRows*ArrayColumns+column]),
          .addend_i(addends_i[column][row]),
          .sum_o   (sums_o[column][row])
      );
    end
  end

endmodule
