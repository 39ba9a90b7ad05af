// The contents of the Shared tiles: one pool, with the timing of a bank of pto_tile_store.
module pto_shared_store
  import pto_config_pkg::*;
  import pto_pkg::*;
(
    input logic clk_i,

    input  logic       read_valid_i,
    output logic       read_ready_o,
    input  tile_addr_t read_address_i,
    output port_data_t read_data_o,

    input  logic        write_valid_i,
    output logic        write_ready_o,
    input  tile_write_t write_i
);

  localparam int unsigned Words = SharedBytes / PortBytes;

  // With one PE there is nobody to wait for.
  assign read_ready_o  = 1'b1;
  assign write_ready_o = 1'b1;

  logic reads, writes;
  tile_addr_t read_address;
  tile_write_t write;

  pto_cut #(
      .value_t(logic [$bits(tile_addr_t):0])
  ) u_read_cut (
      .clk_i,
      .value_i({read_valid_i, read_address_i}),
      .value_o({reads, read_address})
  );

  pto_cut #(
      .value_t(logic [$bits(tile_write_t):0])
  ) u_write_cut (
      .clk_i,
      .value_i({write_valid_i, write_i}),
      .value_o({writes, write})
  );

  pto_ram #(
      .Width($bits(port_data_t)),
      .Depth(Words),
      .StrobeBits($bits(port_data_t) / $bits(port_strobe_t))
  ) u_ram (
      .clk_i,
      .read_i        (reads),
      .read_index_i  (read_address[$clog2(PortBytes)+:$clog2(Words)]),
      .read_data_o,
      .write_i       (writes),
      .write_index_i (write.address[$clog2(PortBytes)+:$clog2(Words)]),
      .write_strobe_i(write.strobe),
      .write_data_i  (write.data)
  );

endmodule
