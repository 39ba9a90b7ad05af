// One RAM bank of the tile store or, with Shared, of the Shared store. It maps tile addresses to
// its own words, and serves one read and one write a cycle. With CutPaths both are registered
// on the way in.
module pto_tile_bank
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tile_pkg::*;
#(
    parameter bit Shared = 1'b0
) (
    input logic clk_i,

    input  tile_read_t  read_i,
    output port_data_t  read_data_o,
    input  logic        write_valid_i,
    input  tile_write_t write_i
);

  localparam int unsigned Words =
      (Shared ? SharedBytes / SharedBanks : Hands * RingBytes / TileBanks) / PortBytes;
  typedef logic [$clog2(Words)-1:0] index_t;

  // Wrapping an offset round its ring keeps the bits that are zero at the bottom of RingBytes.
  localparam int unsigned GrainBits = $clog2(RingBytes & -RingBytes);
  localparam logic [OffsetBits-1:GrainBits] RingGrains = RingBytes[OffsetBits-1:GrainBits];

  function automatic index_t index_of(tile_addr_t address);
    logic [OffsetBits-1:0] offset = address[OffsetBits-1:0];
    if (Shared) return index_t'(32'(address) / PortBytes / SharedBanks);
    if (offset[OffsetBits-1:GrainBits] >= RingGrains) offset[OffsetBits-1:GrainBits] -= RingGrains;
    return index_t'(local_word({address[OffsetBits+:RegionBits], offset}) / TileBanks);
  endfunction

  logic reads, writes;
  index_t read_index;
  tile_write_t write;

  pto_pipe_reg #(
      .value_t(logic [$bits(index_t):0])
  ) u_read_reg (
      .clk_i,
      .value_i({read_i.valid, index_of(read_i.address)}),
      .value_o({reads, read_index})
  );

  pto_pipe_reg #(
      .value_t(logic [$bits(tile_write_t):0])
  ) u_write_reg (
      .clk_i,
      .value_i({write_valid_i, write_i}),
      .value_o({writes, write})
  );

  pto_ram #(
      .Width     ($bits(port_data_t)),
      .Depth     (Words),
      .StrobeBits($bits(port_data_t) / $bits(port_strobe_t))
  ) u_ram (
      .clk_i,
      .read_i        (reads),
      .read_index_i  (read_index),
      .read_data_o,
      .write_i       (writes),
      .write_index_i (index_of(write.address)),
      .write_strobe_i(write.strobe),
      .write_data_i  (write.data)
  );

endmodule
