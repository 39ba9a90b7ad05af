// The contents of the Shared tiles: one pool, with the timing of a bank of pto_tile_store.
//
// Several PEs may each read a word in every cycle, so their pool is dealt out to banks word by
// word. Those that walk the same tile then fall in behind each other and never meet again.
module pto_shared_store
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic          [NumPe-1:0] read_valid_i,
    output logic          [NumPe-1:0] read_ready_o,
    input  tile_addr_t                read_address_i[NumPe],
    output shared_words_t             read_data_o,

    input  logic           [NumPe-1:0] write_valid_i,
    output logic           [NumPe-1:0] write_ready_o,
    input  shared_writes_t             write_i
);

  localparam int unsigned BankWords = SharedBytes / PortBytes / SharedBanks;
  typedef logic [$clog2(BankWords)-1:0] index_t;

  function automatic index_t index_of(tile_addr_t address);
    return index_t'(32'(address) / PortBytes / SharedBanks);
  endfunction

  logic [SharedBanks-1:0] reading, writing;
  pe_id_t reader[SharedBanks], writer[SharedBanks];
  tile_addr_t write_address[NumPe];
  port_data_t stored[SharedBanks];

  pto_shared_arbiter #(
      .Merges(1'b1)
  ) u_reads (
      .clk_i,
      .rst_ni,
      .valid_i  (read_valid_i),
      .ready_o  (read_ready_o),
      .address_i(read_address_i),
      .busy_o   (reading),
      .winner_o (reader)
  );

  pto_shared_arbiter u_writes (
      .clk_i,
      .rst_ni,
      .valid_i  (write_valid_i),
      .ready_o  (write_ready_o),
      .address_i(write_address),
      .busy_o   (writing),
      .winner_o (writer)
  );

  for (genvar bank = 0; bank < SharedBanks; bank++) begin : gen_banks
    logic reads, writes;
    index_t read_index;
    tile_write_t write;

    pto_pipe_reg #(
        .value_t(logic [$bits(index_t):0])
    ) u_read_cut (
        .clk_i,
        .value_i({reading[bank], index_of(read_address_i[reader[bank]])}),
        .value_o({reads, read_index})
    );

    pto_pipe_reg #(
        .value_t(logic [$bits(tile_write_t):0])
    ) u_write_cut (
        .clk_i,
        .value_i({writing[bank], write_i[writer[bank]]}),
        .value_o({writes, write})
    );

    pto_ram #(
        .Width($bits(port_data_t)),
        .Depth(BankWords),
        .StrobeBits($bits(port_data_t) / $bits(port_strobe_t))
    ) u_ram (
        .clk_i,
        .read_i        (reads),
        .read_index_i  (read_index),
        .read_data_o   (stored[bank]),
        .write_i       (writes),
        .write_index_i (index_of(write.address)),
        .write_strobe_i(write.strobe),
        .write_data_i  (write.data)
    );
  end

  for (genvar pe = 0; pe < NumPe; pe++) begin : gen_pes
    tile_addr_t address_q;

    always_ff @(posedge clk_i) if (read_valid_i[pe]) address_q <= read_address_i[pe];

    assign read_data_o[pe]   = stored[32'(address_q)/PortBytes%SharedBanks];
    assign write_address[pe] = write_i[pe].address;
  end

endmodule
