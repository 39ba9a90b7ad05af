// Puts the writers' bursts on the AXI4 write channels in turn, a whole burst at a time, each with
// its own ID. The address and the data have a queue each, so neither channel waits for the other
// and no path runs from a pin to a pin or into a writer.
module pto_axi_write
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_bus_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // Writers
    input  logic            [BusWriters-1:0] w_valid_i,
    output logic            [BusWriters-1:0] w_ready_o,
    input  write_beat_t                      w_i      [BusWriters],
    output write_response_t                  b_o      [BusWriters],
    output write_snoop_t                         written_o,

    // AXI4. A response is always taken.
    output logic            axi_aw_valid_o,
    input  logic            axi_aw_ready_i,
    output axi_id_t         axi_aw_id_o,
    output burst_t          axi_aw_o,
    output logic            axi_w_valid_o,
    input  logic            axi_w_ready_i,
    output logic            axi_w_last_o,
    output bus_strobe_t     axi_w_strobe_o,
    output bus_data_t       axi_w_data_o,
    input  axi_id_t         axi_b_id_i,
    input  write_response_t axi_b_i
);

  // Enough to keep a beat a cycle with a slave that takes data only after it has seen the address.
  localparam int unsigned DataDepth = 4;

  typedef struct packed {
    axi_id_t id;
    burst_t  burst;
  } request_t;

  typedef struct packed {
    logic        last;
    bus_strobe_t strobe;
    bus_data_t   data;
  } beat_t;

  logic [$clog2(BusWriters)-1:0] winner;
  write_beat_t offer;
  beat_t beat;
  logic first_q;  // the next beat opens a burst
  logic [PageBits-1:0] sent_q;  // bytes of the burst that have gone
  logic address_room, data_room, has_room, taken;

  pto_round_robin #(
      .Clients(BusWriters)
  ) u_turns (
      .clk_i,
      .rst_ni,
      .request_i(w_valid_i),
      .winner_o (winner),
      .served_i (taken),
      .keep_i   (!offer.last)
  );

  assign offer = w_i[winner];
  assign has_room = data_room && (address_room || !first_q);
  assign taken = w_valid_i[winner] && has_room;
  assign w_ready_o = BusWriters'(has_room) << winner;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || (taken && offer.last)) begin
      first_q <= 1'b1;
      sent_q  <= '0;
    end else if (taken) begin
      first_q <= 1'b0;
      sent_q  <= sent_q + PageBits'(BusBytes);
    end
  end

  assign written_o = '{taken, offer.burst.address + addr_t'(sent_q), offer.strobe};

  pto_fifo #(
      .item_t(request_t)
  ) u_requests (
      .clk_i,
      .rst_ni,
      .in_valid_i (taken && first_q),
      .in_ready_o (address_room),
      .in_i       ({axi_id_t'(winner), offer.burst}),
      .out_valid_o(axi_aw_valid_o),
      .out_ready_i(axi_aw_ready_i),
      .out_o      ({axi_aw_id_o, axi_aw_o})
  );

  pto_fifo #(
      .item_t(beat_t),
      .Depth (DataDepth)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .in_valid_i (taken),
      .in_ready_o (data_room),
      .in_i       ({offer.last, offer.strobe, offer.data}),
      .out_valid_o(axi_w_valid_o),
      .out_ready_i(axi_w_ready_i),
      .out_o      (beat)
  );

  assign axi_w_last_o = beat.last;
  assign axi_w_strobe_o = beat.strobe;
  assign axi_w_data_o = beat.data;

  for (genvar writer = 0; writer < BusWriters; writer++) begin : gen_responses
    write_response_t response_q;

    always_ff @(posedge clk_i) begin
      if (rst_ni && axi_b_i.valid && axi_b_id_i == axi_id_t'(writer)) response_q <= axi_b_i;
      else response_q <= '0;
    end

    assign b_o[writer] = response_q;
  end

`ifndef SYNTHESIS
  for (genvar writer = 0; writer < BusWriters; writer++) begin : gen_checkers
    pto_handshake_checker #(
        .payload_t(write_beat_t),
        .EachCycle(0)
    ) u_w_checker (
        .clk_i,
        .rst_ni,
        .valid_i  (w_valid_i[writer]),
        .ready_i  (w_ready_o[writer]),
        .payload_i(w_i[writer])
    );
  end
`endif

endmodule
