// Reads each beat's per-column parameters from the tile store: the quantisation word, the ReLU
// slope and the bias. Each has a pipeline stage, which caches the last word that it read. A beat
// that needs three words requests them in successive cycles, so one read port serves all without a
// stall.
//
// With CutPaths a stage accepts a beat only when it is empty, and requests and data are registered,
// so a beat takes two cycles, or six if it reads.
module pto_post_fetch
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_post_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    output logic empty_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  post_beat_t  beat_i,
    input  parameters_t parameters_i,
    input  elements_t   sums_i,

    output logic       read_valid_o,
    input  logic       read_ready_i,
    output tile_addr_t read_address_o,
    input  port_data_t read_data_i,

    output logic        valid_o,
    input  logic        ready_i,
    output post_beat_t  beat_o,
    output elements_t   sums_o,
    output element_t    bias_o,
    output quant_word_t quant_o,
    output fp19_t       slope_o
);

  localparam int unsigned Last = Parameters - 1;

  // Parameter p is read as a beat enters stage p, and arrives while the beat is there.
  logic [Last:0] valid_q, requested_q, arrives, awaits_q, complete;
  logic [Last:0] offered, wants, oldest, chosen_q, chosen, takes;
  tile_addr_t address, address_q;
  logic requests;
  post_beat_t beat_q[Parameters];
  parameters_t parameters_q[Parameters];
  elements_t sums_q[Parameters];
  parameter_t offered_parameter[Parameters];
  word_t value[Parameters];

  pto_pipe_reg #(
      .value_t(logic [Last:0]),
      .Stages (ReadStages)
  ) u_arrival_reg (
      .clk_i,
      .value_i(requested_q),
      .value_o(arrives)
  );

  assign complete = CutPaths ? valid_q & ~awaits_q : valid_q;
  assign offered  = {complete[Last-1:0], valid_i};

  // The port goes to the oldest beat that needs it, once that beat has room to move.
  always_comb begin
    automatic logic room = ready_i;
    oldest   = '0;
    requests = 1'b0;
    address  = offered_parameter[0].address;
    for (int p = Last; p >= 0; p--) begin
      room = (room && !CutPaths) || !valid_q[p];
      if (wants[p] && oldest == '0 && (room || !CutPaths)) begin
        oldest[p] = 1'b1;
        requests  = room;
        address   = offered_parameter[p].address;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!CutPaths || !rst_ni || (read_valid_o && read_ready_i)) chosen_q <= '0;
    else if (!read_valid_o) {chosen_q, address_q} <= {oldest, address};
  end

  assign chosen = CutPaths ? chosen_q : oldest;
  assign read_valid_o = CutPaths ? chosen_q != '0 : requests;
  assign read_address_o = CutPaths ? address_q : address;

  always_comb begin
    automatic logic ready = ready_i;
    for (int p = Last; p >= 0; p--) begin
      ready = (ready && !CutPaths) || !valid_q[p];
      ready &= !wants[p] || (chosen[p] && read_ready_i);
      takes[p] = ready && offered[p];
    end
    ready_o = ready;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= takes | (valid_q & ~{ready_i && valid_o, takes[Last:1]});
    requested_q <= takes & wants;
    awaits_q <= (takes & wants) | (valid_q & awaits_q & ~arrives);
  end

  for (genvar p = 0; p < Parameters; p++) begin : g_stage
    localparam int unsigned Bytes = parameter_bytes(p);

    port_data_t word_q;

    if (p == 0) begin : g_first
      assign offered_parameter[p] = parameters_i[p];
      always_ff @(posedge clk_i) begin
        if (takes[p]) begin
          beat_q[p] <= beat_i;
          parameters_q[p] <= parameters_i;
          sums_q[p] <= sums_i;
        end
      end
    end else begin : g_later
      assign offered_parameter[p] = parameters_q[p-1][p];
      always_ff @(posedge clk_i) begin
        if (takes[p]) begin
          automatic parameters_t parameters = parameters_q[p-1];
          parameters[p-1].value = value[p-1];
          beat_q[p] <= beat_q[p-1];
          parameters_q[p] <= parameters;
          sums_q[p] <= sums_q[p-1];
        end
      end
    end

    assign wants[p] = offered[p] && offered_parameter[p].read;

    always_ff @(posedge clk_i) begin
      if (arrives[p]) word_q <= read_data_i;
    end

    always_comb begin
      automatic int unsigned slot = 32'(parameters_q[p][p].address) % PortBytes / Bytes;
      if (!parameters_q[p][p].per_column) value[p] = parameters_q[p][p].value;
      else if (arrives[p] && !CutPaths) value[p] = word_t'(read_data_i[slot*8*Bytes+:8*Bytes]);
      else value[p] = word_t'(word_q[slot*8*Bytes+:8*Bytes]);
    end
  end

  assign empty_o = valid_q == '0;
  assign valid_o = complete[Last];
  assign beat_o  = beat_q[Last];
  assign sums_o  = sums_q[Last];
  assign quant_o = parameters_q[Last][PARAMETER_QUANT].value;
  assign slope_o = fp19_t'(parameters_q[Last][PARAMETER_SLOPE].value);
  assign bias_o  = element_t'(value[PARAMETER_BIAS]);

`ifndef SYNTHESIS
  pto_handshake_checker #(
      .payload_t(logic [$bits({beat_o, sums_o, bias_o, quant_o, slope_o})-1:0]),
      .EachCycle(0)
  ) u_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (valid_o),
      .ready_i,
      .payload_i({beat_o, sums_o, bias_o, quant_o, slope_o})
  );
`endif

endmodule
