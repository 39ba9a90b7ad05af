// One PE's performance counters: cycles, instructions, tile bundles, multiply-accumulates, and
// cycles by CUBE use. They run from the PE's reset until the whole core has halted.
module pto_counters
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_control_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic      halted_i,
    input logic      retired_i,
    input logic      issued_i,
    input macs_t     macs_i,
    input cube_use_e cube_use_i,

    output counters_t counters_o
);

  word_t cycles_q, instructions_q, bundles_q, macs_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      cycles_q <= '0;
      instructions_q <= '0;
      bundles_q <= '0;
      macs_q <= '0;
    end else begin
      if (!halted_i) cycles_q <= cycles_q + 1'b1;
      if (retired_i) instructions_q <= instructions_q + 1'b1;
      if (issued_i) bundles_q <= bundles_q + 1'b1;
      macs_q <= macs_q + word_t'(macs_i);
    end
  end

  word_t [CubeUses-1:0] account_q;

  for (genvar i = 0; i < CubeUses; i++) begin : gen_account
    always_ff @(posedge clk_i) begin
      if (!rst_ni) account_q[i] <= '0;
      else if (!halted_i && cube_use_i == cube_use_e'(i)) account_q[i] <= account_q[i] + 1'b1;
    end
  end

  assign counters_o = '{
          cycles: cycles_q,
          instructions: instructions_q,
          bundles: bundles_q,
          macs: macs_q,
          account: account_q
      };

endmodule
