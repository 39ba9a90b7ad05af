// A UART transmitter, 8N1, at BitCycles clocks a bit.
module pto_uart_tx
  import pto_link_pkg::*;
#(
    parameter int unsigned BitCycles = 25
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   valid_i,
    output logic   ready_o,
    input  octet_t octet_i,

    output logic tx_o
);

  localparam int unsigned Bits = $bits(octet_t) + 2;
  typedef logic [$clog2(BitCycles)-1:0] timer_t;
  typedef logic [$clog2(Bits+1)-1:0] count_t;

  octet_t shift_q;
  timer_t timer_q;
  count_t left_q;
  // Inverted, so that the line idles high while an FPGA's registers hold their initial zeros.
  logic   space_q;

  assign ready_o = left_q == '0;
  assign tx_o = !space_q;

  always_ff @(posedge clk_i) begin
    timer_q <= ready_o || timer_q == '0 ? timer_t'(BitCycles - 1) : timer_q - 1'b1;
    if (ready_o) shift_q <= octet_i;
    else if (timer_q == '0) shift_q <= {1'b1, shift_q[$bits(octet_t)-1:1]};
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      left_q  <= '0;
      space_q <= 1'b0;
    end else if (ready_o) begin
      if (valid_i) left_q <= count_t'(Bits);
      space_q <= valid_i;
    end else if (timer_q == '0) begin
      left_q  <= left_q - 1'b1;
      space_q <= !shift_q[0];
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) ready_o |-> tx_o);
`endif

endmodule
