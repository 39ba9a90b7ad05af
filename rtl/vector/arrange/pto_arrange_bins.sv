// A scratch RAM with a single-cycle clear. It holds a counter for each bin of a histogram, or a bit
// for each element that TSCATTER has written. A read-modify-write takes two cycles.
module pto_arrange_bins
  import pto_arrange_pkg::*;
(
    input logic clk_i,

    input logic clear_i,

    // index_i is held until next_i, which adds add_i to its word. word_o is valid unless stall_o.
    input  logic      request_i,
    input  bin_t      index_i,
    output logic      stall_o,
    output bin_word_t word_o,
    input  logic      next_i,
    input  bin_word_t add_i
);

  logic [Bins-1:0] written_q;
  logic fetched_q, write;
  bin_word_t stored;

  assign stall_o = request_i && !fetched_q;
  assign word_o  = written_q[index_i] ? stored : '0;
  assign write   = request_i && next_i;

  pto_ram #(
      .Width($bits(bin_word_t)),
      .Depth(Bins)
  ) u_ram (
      .clk_i,
      .read_i        (stall_o),
      .read_index_i  (index_i),
      .read_data_o   (stored),
      .write_i       (write),
      .write_index_i (index_i),
      .write_strobe_i(1'b1),
      .write_data_i  (word_o + add_i)
  );

  always_ff @(posedge clk_i) begin
    fetched_q <= request_i && !next_i;
    if (clear_i) written_q <= '0;
    else if (write) written_q[index_i] <= 1'b1;
  end

endmodule
