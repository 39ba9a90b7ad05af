// The link's deframer: removes flags and escapes, packs the bytes into words, and checks the CRC at
// the end of each frame. Every flag restarts it, so it needs no time-out to recover from noise.
module pto_link_receive
  import pto_link_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic   valid_i,
    input octet_t octet_i,

    // A frame is not intact if any of its words arrives while this is low.
    input logic listening_i,

    // word_valid_o and end_o are pulses. A frame's last word is its CRC.
    output logic       word_valid_o,
    output link_word_t word_o,
    output logic       end_o,
    output logic       intact_o
);

  logic [$clog2(LinkWordBytes)-1:0] octets_q;
  link_word_t crc_q;
  logic escaped_q, missed_q;
  logic flag, escape, data;
  octet_t octet;

  assign flag   = valid_i && octet_i == FrameFlag;
  assign escape = valid_i && octet_i == FrameEscape && !escaped_q;
  assign data   = valid_i && !flag && !escape;
  assign octet  = escaped_q ? octet_i ^ EscapeMask : octet_i;

  always_ff @(posedge clk_i) begin
    if (data) word_o <= {octet, word_o[$bits(link_word_t)-1:$bits(octet_t)]};
    if (flag) intact_o <= crc_q == CrcResidue && octets_q == '0 && !escaped_q && !missed_q;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || flag) begin
      octets_q <= '0;
      crc_q <= CrcStart;
      escaped_q <= 1'b0;
      missed_q <= 1'b0;
    end else begin
      if (valid_i) escaped_q <= escape;
      if (data) octets_q <= octets_q + 1'b1;
      if (data) crc_q <= crc_after(crc_q, octet);
      if (word_valid_o && !listening_i) missed_q <= 1'b1;
    end
    word_valid_o <= rst_ni && data && octets_q == '1;
    end_o <= rst_ni && flag;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) valid_i |-> !word_valid_o && !end_o);
`endif

endmodule
