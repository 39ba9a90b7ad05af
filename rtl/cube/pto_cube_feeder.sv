// Feeds one edge of the array with A or with B. It fetches ahead of the array, through the ends of
// passes and commands, and delivers the multiplicands of a take three cycles after it, through a
// cut for the way to an FPGA's multipliers.
module pto_cube_feeder
  import pto_pkg::*;
  import pto_cube_pkg::*;
#(
    parameter int unsigned Edge   = 2,  // multiplicands in a cycle
    parameter int unsigned Groups = 1   // of Edge lines, in the widest pass
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   fetch_valid_i,
    output logic   fetch_ready_o,
    input  fetch_t fetch_i,

    output logic       read_valid_o,
    input  logic       read_ready_i,
    output tile_addr_t read_address_o,
    input  port_data_t read_data_i,

    input  lines_t        lines_i,
    output logic          stocked_o,
    input  take_t         take_i,
    output multiplicand_t multiplicands_o[Edge]
);

  logic fetch_valid, fetch_ready, room, claim;
  fetch_t fetch;
  patch_t patch;
  unpack_control_t control;
  element_t elements[Edge];

  pto_fifo #(
      .item_t(fetch_t),
      .Depth (FetchesQueued)
  ) u_fetches (
      .clk_i,
      .rst_ni,
      .in_valid_i (fetch_valid_i),
      .in_ready_o (fetch_ready_o),
      .in_i       (fetch_i),
      .out_valid_o(fetch_valid),
      .out_ready_i(fetch_ready),
      .out_o      (fetch)
  );

  pto_cube_walk #(
      .Edge(Edge)
  ) u_walk (
      .clk_i,
      .rst_ni,
      .fetch_valid_i(fetch_valid),
      .fetch_ready_o(fetch_ready),
      .fetch_i      (fetch),
      .room_i       (room),
      .claim_o      (claim),
      .read_valid_o,
      .read_ready_i,
      .read_address_o,
      .patch_o      (patch)
  );

  pto_cube_buffer #(
      .Edge  (Edge),
      .Groups(Groups)
  ) u_buffer (
      .clk_i,
      .rst_ni,
      .room_o    (room),
      .claim_i   (claim),
      .read_i    (read_valid_o && read_ready_i),
      .patch_i   (patch),
      .word_i    (read_data_i),
      .lines_i,
      .stocked_o,
      .take_i,
      .control_o (control),
      .elements_o(elements)
  );

  for (genvar line = 0; line < Edge; line++) begin : g_line
    multiplicand_t multiplicand;

    pto_cube_unpack u_unpack (
        .clk_i,
        .control_i     (control),
        .element_i     (elements[line]),
        .multiplicand_o(multiplicand)
    );

    pto_pipe_reg #(
        .value_t(multiplicand_t)
    ) u_multiplicand_cut (
        .clk_i,
        .value_i(multiplicand),
        .value_o(multiplicands_o[line])
    );
  end

endmodule
