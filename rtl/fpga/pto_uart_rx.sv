// A UART receiver, 8N1, at BitCycles clocks a bit. A byte with a framing error is dropped.
module pto_uart_rx
  import pto_link_pkg::*;
#(
    parameter int unsigned BitCycles = 25  // at least 4
) (
    input logic clk_i,
    input logic rst_ni,

    input logic rx_i,  // asynchronous

    output logic   valid_o,  // for one cycle
    output octet_t octet_o
);

  localparam int unsigned StopBit = $bits(octet_t) + 1;  // the start bit is 0
  typedef logic [$clog2(BitCycles)-1:0] timer_t;
  typedef logic [$clog2(StopBit+1)-1:0] position_t;

  logic metastable_q, line_q, receiving_q;
  timer_t timer_q;  // cycles to the middle of the next bit
  position_t position_q;
  logic samples, stops;

  assign samples = receiving_q && timer_q == '0;
  assign stops   = position_q == position_t'(StopBit);

  always_ff @(posedge clk_i) begin
    if (!receiving_q) begin
      timer_q <= timer_t'(BitCycles / 2 - 1);
      position_q <= '0;
    end else if (samples) begin
      timer_q <= timer_t'(BitCycles - 1);
      position_q <= position_q + 1'b1;
      if (!stops) octet_o <= {line_q, octet_o[$bits(octet_t)-1:1]};
    end else begin
      timer_q <= timer_q - 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {metastable_q, line_q} <= '1;
      receiving_q <= 1'b0;
      valid_o <= 1'b0;
    end else begin
      {metastable_q, line_q} <= {rx_i, metastable_q};
      valid_o <= samples && stops && line_q;
      // A start bit that has ended before its middle was a glitch.
      if (!receiving_q) receiving_q <= !line_q;
      else if (samples && (stops || (position_q == '0 && line_q))) receiving_q <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) valid_o |=> !valid_o);
`endif

endmodule
