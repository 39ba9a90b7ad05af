// The board's end of the serial debug link: a UART at Baud, framing, and a server that turns the
// host's requests into single-word accesses. ClockHz is the frequency of clk_i.
module pto_link
  import pto_link_pkg::*;
#(
    parameter int unsigned ClockHz = 50_000_000,
    parameter int unsigned Baud = 2_000_000
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic rx_i,
    output logic tx_o,

    // See pto_link_server
    output logic         access_valid_o,
    output link_access_t access_o,
    input  logic         access_done_i,
    input  logic         access_failed_i,
    input  link_word_t   access_data_i,
    output logic         listening_o,
    output logic         opened_o,
    output logic         reset_o
);

  localparam int unsigned BitCycles = (ClockHz + Baud / 2) / Baud;
  localparam int unsigned ExactHz = BitCycles * Baud;
  localparam int unsigned ErrorHz = ExactHz > ClockHz ? ExactHz - ClockHz : ClockHz - ExactHz;

  if (BitCycles < 4 || ErrorHz > ClockHz / 50) begin : gen_bad_baud
    $error("ClockHz must be within 2 percent of a multiple of Baud, and at least four times it");
  end

  logic rx_valid, tx_valid, tx_ready;
  octet_t rx_octet, tx_octet;
  logic word_valid, frame_end, intact, reply_valid, reply_ready, reply_last;
  link_word_t word, reply;

  pto_uart_rx #(
      .BitCycles(BitCycles)
  ) u_rx (
      .clk_i,
      .rst_ni,
      .rx_i,
      .valid_o(rx_valid),
      .octet_o(rx_octet)
  );

  pto_link_receive u_receive (
      .clk_i,
      .rst_ni,
      .valid_i     (rx_valid),
      .octet_i     (rx_octet),
      .listening_i (listening_o),
      .word_valid_o(word_valid),
      .word_o      (word),
      .end_o       (frame_end),
      .intact_o    (intact)
  );

  pto_link_server u_server (
      .clk_i,
      .rst_ni,
      .listening_o,
      .word_valid_i (word_valid),
      .word_i       (word),
      .end_i        (frame_end),
      .intact_i     (intact),
      .reply_valid_o(reply_valid),
      .reply_ready_i(reply_ready),
      .reply_o      (reply),
      .reply_last_o (reply_last),
      .access_valid_o,
      .access_o,
      .access_done_i,
      .access_failed_i,
      .access_data_i,
      .opened_o,
      .reset_o
  );

  pto_link_send u_send (
      .clk_i,
      .rst_ni,
      .word_valid_i(reply_valid),
      .word_ready_o(reply_ready),
      .word_i      (reply),
      .last_i      (reply_last),
      .valid_o     (tx_valid),
      .ready_i     (tx_ready),
      .octet_o     (tx_octet)
  );

  pto_uart_tx #(
      .BitCycles(BitCycles)
  ) u_tx (
      .clk_i,
      .rst_ni,
      .valid_i(tx_valid),
      .ready_o(tx_ready),
      .octet_i(tx_octet),
      .tx_o
  );

endmodule
