// The load, store and move engines, multiplexed by engine_i onto one set of plain ports.
module pto_tlsu_bench
  import pto_isa_pkg::*;
  import pto_pkg::*;
(
    input logic    clk_i,
    input logic    rst_ni,
    input engine_e engine_i,

    input  logic             command_valid_i,
    output logic             command_ready_o,
    input  logic       [7:0] number_i,
    input  int               base_i,
    input  int               source_i,
    input  tile_size_t       size_i,
    input  layout_e          layout_i,
    input  data_type_e       data_type_i,
    input  logic       [3:0] pitch_log2_i,
    input  extent_t          rows_i,
    input  extent_t          columns_i,
    input  addr_t            address_i,
    input  addr_t            stride_i,
    input  pad_e             pad_i,
    input  pe_mask_t         mask_i,
    input  logic       [3:0] high_bit_i,
    input  logic       [3:0] low_bit_i,

    output int    tags_o,
    output logic  done_o,
    output tag_t  done_tag_o,
    output logic  done_error_o,
    output addr_t done_address_o,

    output logic            ar_valid_o,
    input  logic            ar_ready_i,
    output addr_t           ar_address_o,
    output logic      [7:0] ar_last_beat_o,
    input  logic            r_valid_i,
    output logic            r_ready_o,
    input  logic            r_error_i,
    input  logic            r_last_i,
    input  bus_data_t       r_data_i,

    output logic              w_valid_o,
    input  logic              w_ready_i,
    output addr_t             w_address_o,
    output logic        [7:0] w_last_beat_o,
    output logic              w_last_o,
    output bus_strobe_t       w_strobe_o,
    output bus_data_t         w_data_o,
    input  logic              b_valid_i,
    input  logic              b_error_i,

    output logic         read_valid_o,
    input  logic         read_ready_i,
    output tile_addr_t   read_address_o,
    input  port_data_t   read_data_i,
    output logic         write_valid_o,
    input  logic         write_ready_i,
    output tile_addr_t   write_address_o,
    output port_strobe_t write_strobe_o,
    output port_data_t   write_data_o
);

  logic load, store, move;
  transfer_t transfer;
  move_t copy;
  read_beat_t r;
  logic command_ready[Engines], write_valid[Engines];
  completion_t completion[Engines];
  read_req_t read_req[Engines];
  tile_read_t read[Engines];
  tile_write_t write[Engines];

  // The tile store's data is this much later in a configuration with CutPaths.
  port_data_t read_data;

  pto_pipe_reg #(
      .value_t(port_data_t),
      .Stages (ReadStages)
  ) u_read_delay (
      .clk_i,
      .value_i(read_data_i),
      .value_o(read_data)
  );

  assign load = engine_i == ENGINE_LOAD;
  assign store = engine_i == ENGINE_STORE;
  assign move = engine_i == ENGINE_MOVE;
  assign r = '{error: r_error_i, last: r_last_i, data: r_data_i};
  assign transfer = '{
          tag: tag_t'(number_i),
          tile: '{tile_addr_t'(base_i), layout_i, data_type_i, pitch_log2_i},
          rows: rows_i,
          columns: columns_i,
          address: address_i,
          stride: stride_i,
          pad: pad_i,
          quarters: '{mask_i, high_bit_i, low_bit_i}
      };
  assign copy = '{
          tag: transfer.tag,
          source: tile_addr_t'(source_i),
          destination: transfer.tile.base,
          size: size_i,
          quarters: transfer.quarters,
          default: '0
      };

  pto_load u_load (
      .clk_i,
      .rst_ni,
      .command_valid_i   (command_valid_i && load),
      .command_ready_o   (command_ready[ENGINE_LOAD]),
      .command_i         (transfer),
      .completion_o      (completion[ENGINE_LOAD]),
      .read_req_o        (read_req[ENGINE_LOAD]),
      .read_rsp_i        ({ar_ready_i, r_valid_i && load}),
      .r_i               (r),
      .tile_write_valid_o(write_valid[ENGINE_LOAD]),
      .tile_write_ready_i(write_ready_i),
      .tile_write_o      (write[ENGINE_LOAD])
  );

  pto_store u_store (
      .clk_i,
      .rst_ni,
      .command_valid_i  (command_valid_i && store),
      .command_ready_o  (command_ready[ENGINE_STORE]),
      .command_i        (transfer),
      .completion_o     (completion[ENGINE_STORE]),
      .read_req_o       (read_req[ENGINE_STORE]),
      .read_rsp_i       ({ar_ready_i, r_valid_i && store}),
      .r_i              (r),
      .write_req_o      ({w_valid_o, w_address_o, w_last_beat_o, w_last_o, w_strobe_o, w_data_o}),
      .write_rsp_i      ({w_ready_i, b_valid_i, b_error_i}),
      .tile_read_o      (read[ENGINE_STORE]),
      .tile_read_ready_i(read_ready_i),
      .tile_read_data_i (read_data)
  );

  pto_peers_pkg::exchange_t exchanges[1];

  pto_move u_move (
      .clk_i,
      .rst_ni,
      .command_valid_i   (command_valid_i && move),
      .command_ready_o   (command_ready[ENGINE_MOVE]),
      .command_i         (copy),
      .completion_o      (completion[ENGINE_MOVE]),
      .tile_read_o       (read[ENGINE_MOVE]),
      .tile_read_ready_i (read_ready_i),
      .tile_read_data_i  (read_data),
      .tile_write_valid_o(write_valid[ENGINE_MOVE]),
      .tile_write_ready_i(write_ready_i),
      .tile_write_o      (write[ENGINE_MOVE]),
      .exchange_o        (exchanges[0]),
      .exchanges_i       (exchanges)
  );

  assign tags_o = pto_config_pkg::InFlight;
  assign command_ready_o = command_ready[engine_i];
  assign {done_o, done_tag_o, done_error_o, done_address_o} = completion[engine_i];
  assign ar_valid_o = !move && read_req[engine_i].ar_valid;
  assign {ar_address_o, ar_last_beat_o} = read_req[engine_i].ar;
  assign r_ready_o = !move && read_req[engine_i].r_ready;
  assign read_valid_o = !load && read[engine_i].valid;
  assign read_address_o = read[engine_i].address;
  assign write_valid_o = !store && write_valid[engine_i];
  assign {write_address_o, write_strobe_o, write_data_o} = write[engine_i];

endmodule
