// The link's framer: sends a flag, the words up to last_i and their CRC with escapes, and a flag.
module pto_link_send
  import pto_link_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic       word_valid_i,
    output logic       word_ready_o,
    input  link_word_t word_i,
    input  logic       last_i,

    output logic   valid_o,
    input  logic   ready_i,
    output octet_t octet_o
);

  typedef enum logic [1:0] {
    SEND_OPENING,
    SEND_WORDS,
    SEND_CRC,
    SEND_CLOSING
  } state_e;

  state_e state_q;
  logic [$clog2(LinkWordBytes)-1:0] index_q;
  link_word_t crc_q;
  logic escaped_q;
  octet_t octet_q;
  logic offered_q;  // octet_q is from the word that is offered
  logic in_body, escapes, sends, advances, ends_word;

  assign in_body = state_q inside {SEND_WORDS, SEND_CRC};
  assign escapes = in_body && !escaped_q && octet_q inside {FrameFlag, FrameEscape};
  assign sends = !valid_o && (offered_q || state_q inside {SEND_CRC, SEND_CLOSING});
  assign advances = sends && in_body && !escapes;
  assign ends_word = advances && index_q == '1;
  assign word_ready_o = ends_word && state_q == SEND_WORDS;

  // A byte is sent at most every other cycle, which hides the latency of these registers.
  always_ff @(posedge clk_i) begin
    octet_q   <= octet_t'((state_q == SEND_CRC ? ~crc_q : word_i) >> $bits(octet_t) * index_q);
    offered_q <= rst_ni && word_valid_i && !word_ready_o;
  end

  always_ff @(posedge clk_i) begin
    if (sends) begin
      if (!in_body) octet_o <= FrameFlag;
      else if (escapes) octet_o <= FrameEscape;
      else octet_o <= escaped_q ? octet_q ^ EscapeMask : octet_q;
    end
    if (state_q == SEND_OPENING) crc_q <= CrcStart;
    else if (advances && state_q == SEND_WORDS) crc_q <= crc_after(crc_q, octet_q);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q   <= SEND_OPENING;
      index_q   <= '0;
      escaped_q <= 1'b0;
      valid_o   <= 1'b0;
    end else begin
      valid_o <= valid_o ? !ready_i : sends;
      if (sends) escaped_q <= escapes;
      if (advances) index_q <= index_q + 1'b1;
      unique case (state_q)
        SEND_OPENING: if (sends) state_q <= SEND_WORDS;
        SEND_WORDS: if (ends_word && last_i) state_q <= SEND_CRC;
        SEND_CRC: if (ends_word) state_q <= SEND_CLOSING;
        SEND_CLOSING: if (sends) state_q <= SEND_OPENING;
      endcase
    end
  end

`ifndef SYNTHESIS
  logic held;
  assign held = word_valid_i && !word_ready_o;
  assert property (@(posedge clk_i) disable iff (!rst_ni) held |=> word_valid_i && $stable(word_i));

  pto_handshake_checker #(
      .payload_t(octet_t)
  ) u_octet_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (valid_o),
      .ready_i,
      .payload_i(octet_o)
  );
`endif

endmodule
