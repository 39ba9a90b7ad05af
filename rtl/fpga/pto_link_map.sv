// The link's address decoder. Routes each access to the memory, the core's AXI4-Lite registers or
// the read-only system words (LinkVersion, MemoryBytes and ClockHz), and fails any other.
module pto_link_map
  import pto_bus_pkg::*;
  import pto_link_pkg::*;
#(
    parameter int unsigned ClockHz = 50_000_000,
    parameter int unsigned MemoryBytes = 64 * 1024
) (
    input logic clk_i,
    input logic rst_ni,

    // valid_i is a pulse, and access_i is held until done_o. Address and data go straight to the
    // memory and the registers; only their valid signals pass through here.
    input  logic         valid_i,
    input  link_access_t access_i,
    output logic         done_o,
    output logic         failed_o,
    output link_word_t   data_o,

    // The memory, whose data comes in the next cycle
    output logic       memory_valid_o,
    input  logic       memory_busy_i,
    input  link_word_t memory_data_i,

    // AXI4-Lite, always ready for a response
    output logic             ar_valid_o,
    input  logic             ar_ready_i,
    input  logic             r_valid_i,
    input  link_word_t       r_data_i,
    input  logic       [1:0] r_response_i,
    output logic             aw_valid_o,
    input  logic             aw_ready_i,
    output logic             w_valid_o,
    input  logic             w_ready_i,
    input  logic             b_valid_i,
    input  logic       [1:0] b_response_i
);

  localparam int unsigned OffsetBits = $clog2(LinkWordBytes);
  localparam int unsigned SystemWords = 4, SystemBits = $clog2(SystemWords);
  localparam link_word_t [SystemWords-1:0] System = {
    link_word_t'(0), link_word_t'(ClockHz), link_word_t'(MemoryBytes), LinkVersion
  };

  logic in_memory, in_registers, in_system;
  logic local_q;  // second cycle of an access to the memory or the system words
  logic local_failed_q;

  function automatic logic lies_in(link_word_t base, int unsigned bits);
    return access_i.address >> bits == base >> bits && access_i.address[OffsetBits-1:0] == '0;
  endfunction

  always_comb begin
    in_memory = lies_in('0, $clog2(MemoryBytes));
    in_registers = lies_in(RegistersBase, $bits(register_addr_t));
    in_system = lies_in(SystemBase, SystemBits + OffsetBits) && !access_i.write;
  end

  assign memory_valid_o = valid_i && in_memory;

  always_ff @(posedge clk_i) begin
    if (valid_i) local_failed_q <= in_memory ? memory_busy_i : !in_system;
    if (local_q) begin
      failed_o <= local_failed_q;
      data_o   <= in_memory ? memory_data_i : System[access_i.address[OffsetBits+:SystemBits]];
    end else if (r_valid_i || b_valid_i) begin
      failed_o <= axi_failed(r_valid_i ? r_response_i : b_response_i);
      data_o   <= r_data_i;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {local_q, done_o, ar_valid_o, aw_valid_o, w_valid_o} <= '0;
    end else begin
      local_q <= valid_i && !in_registers;
      done_o <= local_q || r_valid_i || b_valid_i;
      ar_valid_o <= ar_valid_o ? !ar_ready_i : valid_i && in_registers && !access_i.write;
      aw_valid_o <= aw_valid_o ? !aw_ready_i : valid_i && in_registers && access_i.write;
      w_valid_o <= w_valid_o ? !w_ready_i : valid_i && in_registers && access_i.write;
    end
  end

`ifndef SYNTHESIS
  initial assert ($onehot(MemoryBytes));
  assert property (@(posedge clk_i) disable iff (!rst_ni) valid_i |=> $stable(access_i));
`endif

endmodule
