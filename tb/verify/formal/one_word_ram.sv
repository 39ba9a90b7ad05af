// Stands in for pto_ram in the proofs. It keeps one word, which the solver picks, and a read of any
// other gives anything. Whatever holds with it holds with a whole RAM, as ram_proof shows.
module one_word_ram #(
    parameter int unsigned Width = 32,
    parameter int unsigned Depth = 2,
    parameter int unsigned StrobeBits = Width,
    localparam int unsigned Strobes = Width / StrobeBits,
    localparam int unsigned IndexBits = $clog2(Depth)
) (
    input logic clk_i,

    input  logic                 read_i,
    input  logic [IndexBits-1:0] read_index_i,
    output logic [    Width-1:0] read_data_o,

    input logic                 write_i,
    input logic [IndexBits-1:0] write_index_i,
    input logic [  Strobes-1:0] write_strobe_i,
    input logic [    Width-1:0] write_data_i
);

  logic [IndexBits-1:0] index_q;
  logic [Strobes-1:0][StrobeBits-1:0] word_q;
  logic [Strobes-1:0][StrobeBits-1:0] anything;  // not driven, and so free in every cycle
  logic writes_word, reads_word;

  assign writes_word = write_i && write_index_i == index_q;
  assign reads_word  = read_index_i == index_q;

  always_ff @(posedge clk_i) index_q <= index_q;

  for (genvar i = 0; i < Strobes; i++) begin : gen_parts
    localparam int unsigned Lsb = i * StrobeBits;
    logic written;

    assign written = writes_word && write_strobe_i[i];

    always_ff @(posedge clk_i) begin
      if (written) word_q[i] <= write_data_i[Lsb+:StrobeBits];
      if (read_i) read_data_o[Lsb+:StrobeBits] <= reads_word && !written ? word_q[i] : anything[i];
    end
  end

endmodule
