// A synchronous FIFO of Depth items, with no fall-through: in_ready_o and out_valid_o come from
// registers. At Depth 2 it is a full-throughput register slice that breaks every timing path.
module pto_fifo #(
    parameter type item_t = logic,
    parameter int unsigned Depth = 2
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  item_t in_i,

    output logic  out_valid_o,
    input  logic  out_ready_i,
    output item_t out_o
);

  localparam int unsigned IndexBits = Depth > 1 ? $clog2(Depth) : 1;
  localparam int unsigned CountBits = $clog2(Depth + 1);
  typedef logic [IndexBits-1:0] index_t;

  item_t items_q[Depth];
  index_t head_q, tail_q;
  logic [CountBits-1:0] count_q;
  logic push, pop;

  function automatic index_t after(index_t index);
    return index == index_t'(Depth - 1) ? '0 : index + 1'b1;
  endfunction

  assign in_ready_o = count_q != CountBits'(Depth);
  assign out_valid_o = count_q != '0;
  assign out_o = items_q[head_q];
  assign push = in_valid_i && in_ready_o;
  assign pop = out_valid_o && out_ready_i;

  always_ff @(posedge clk_i) begin
    if (push) items_q[tail_q] <= in_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q  <= '0;
      tail_q  <= '0;
      count_q <= '0;
    end else begin
      if (push) tail_q <= after(tail_q);
      if (pop) head_q <= after(head_q);
      if (push != pop) count_q <= push ? count_q + 1'b1 : count_q - 1'b1;
    end
  end

`ifndef SYNTHESIS
  // A producer must hold valid while the FIFO is full. It may be an arbiter that changes its
  // payload meanwhile, so payloads are checked at their source. The output side is proved formally.
  pto_handshake_checker #(
      .EachCycle(0)
  ) u_in_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (in_valid_i),
      .ready_i  (in_ready_o),
      .payload_i(1'b0)
  );
`endif

endmodule
