// Gives each beat its column's quantisation word, slope and bias. There is a stage for each, which
// keeps the last port word that it read. A beat that needs three words thus asks for them in three
// successive cycles, and one read port serves all without holding up the beats behind.
module pto_post_fetch
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_format_pkg::*;
  import pto_post_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    output logic empty_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  beat_t       beat_i,
    input  parameters_t parameters_i,
    input  elements_t   sums_i,

    output logic       read_valid_o,
    input  logic       read_ready_i,
    output tile_addr_t read_address_o,
    input  port_data_t read_data_i,

    output logic        valid_o,
    input  logic        ready_i,
    output beat_t       beat_o,
    output elements_t   sums_o,
    output element_t    bias_o,
    output quant_word_t quant_o,
    output fp19_t       slope_o
);

  localparam int unsigned Last = Parameters - 1;

  // Parameter p is read as a beat enters stage p, and arrives while the beat is there.
  logic [Last:0] valid_q, offered, wants, chosen, takes;
  beat_t beat_q[Parameters];
  parameters_t parameters_q[Parameters];
  elements_t sums_q[Parameters];
  parameter_t offered_parameter[Parameters];
  word_t value[Parameters];

  assign offered = {valid_q[Last-1:0], valid_i};

  // The port goes to the oldest beat that wants it, once that beat has room to move.
  always_comb begin
    automatic logic room = ready_i;
    chosen = '0;
    read_valid_o = 1'b0;
    read_address_o = offered_parameter[0].address;
    for (int p = Last; p >= 0; p--) begin
      room |= !valid_q[p];
      if (wants[p] && chosen == '0) begin
        chosen[p] = 1'b1;
        read_valid_o = room;
        read_address_o = offered_parameter[p].address;
      end
    end
  end

  always_comb begin
    automatic logic ready = ready_i;
    for (int p = Last; p >= 0; p--) begin
      ready = (ready || !valid_q[p]) && (!wants[p] || (chosen[p] && read_ready_i));
      takes[p] = ready && offered[p];
    end
    ready_o = ready;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= takes | (valid_q & ~{ready_i, takes[Last:1]});
  end

  for (genvar p = 0; p < Parameters; p++) begin : g_stage
    localparam int unsigned Bytes = parameter_bytes(p);

    logic arrives_q;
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
      arrives_q <= takes[p] && wants[p];
      if (arrives_q) word_q <= read_data_i;
    end

    always_comb begin
      automatic int unsigned slot = 32'(parameters_q[p][p].address) % PortBytes / Bytes;
      if (!parameters_q[p][p].per_column) value[p] = parameters_q[p][p].value;
      else if (arrives_q) value[p] = word_t'(read_data_i[slot*8*Bytes+:8*Bytes]);
      else value[p] = word_t'(word_q[slot*8*Bytes+:8*Bytes]);
    end
  end

  assign empty_o = valid_q == '0;
  assign valid_o = valid_q[Last];
  assign beat_o  = beat_q[Last];
  assign sums_o  = sums_q[Last];
  assign quant_o = parameters_q[Last][PARAMETER_QUANT].value;
  assign slope_o = fp19_t'(parameters_q[Last][PARAMETER_SLOPE].value);
  assign bias_o  = element_t'(value[PARAMETER_BIAS]);

endmodule
