// one_word_ram is a sound abstraction of pto_ram, so the other proofs may use it instead.
`include "proof.svh"

module ram_proof (
    input logic clk_i,
    input logic rst_ni,

    input logic       read_i,
    input logic [2:0] read_index_i,
    input logic       write_i,
    input logic [2:0] write_index_i,
    input logic [1:0] write_strobe_i,
    input logic [7:0] write_data_i
);
  `PROOF_STARTS_IN_RESET

  logic [7:0] whole, abstracted;
  logic was_read_q;

  pto_ram #(
      .Width(8),
      .Depth(8),
      .StrobeBits(4)
  ) u_whole (
      .read_data_o(whole),
      .*
  );

  one_word_ram #(
      .Width(8),
      .Depth(8),
      .StrobeBits(4)
  ) u_abstract (
      .read_data_o(abstracted),
      .*
  );

  always_ff @(posedge clk_i) was_read_q <= started_q && (was_read_q || read_i);

  // The solver may start the word, and choose each unknown, to be what the whole RAM has.
  logic was_started_q = 1'b0;
  always_ff @(posedge clk_i) was_started_q <= started_q;
  `ASSUME(StartsAlike, was_started_q || u_abstract.word_q == u_whole.memory_q[u_abstract.index_q])
  `ASSUME(UnknownsMatch, u_abstract.anything == u_whole.memory_q[read_index_i])

  `PROVE(ReadsAlike, !was_read_q || whole == abstracted)

  `REACH(ReadsTheWord, was_read_q && whole == 8'h5a && u_abstract.word_q == whole)

endmodule
