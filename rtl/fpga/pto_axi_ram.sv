// On-chip memory of Bytes bytes, as an AXI4 slave for the core, with a second port of 32-bit words
// for the serial link.
//
// It serves one read burst and one write burst at a time, each at a beat a cycle. It supports only
// the bursts that the core makes: INCR, aligned and full-width. Addresses wrap round.
module pto_axi_ram
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_bus_pkg::*;
  import pto_link_pkg::*;
#(
    parameter int unsigned Bytes = 64 * 1024  // a power of two
) (
    input logic clk_i,
    input logic rst_ni,

    // AXI4
    input  logic              ar_valid_i,
    output logic              ar_ready_o,
    input  axi_id_t           ar_id_i,
    input  addr_t             ar_address_i,
    input  logic        [7:0] ar_length_i,
    output logic              r_valid_o,
    input  logic              r_ready_i,
    output axi_id_t           r_id_o,
    output bus_data_t         r_data_o,
    output logic              r_last_o,
    input  logic              aw_valid_i,
    output logic              aw_ready_o,
    input  axi_id_t           aw_id_i,
    input  addr_t             aw_address_i,
    input  logic              w_valid_i,
    output logic              w_ready_o,
    input  bus_data_t         w_data_i,
    input  bus_strobe_t       w_strobe_i,
    input  logic              w_last_i,
    output logic              b_valid_o,
    input  logic              b_ready_i,
    output axi_id_t           b_id_o,

    // The host port does not stall: an access while host_busy_o is dropped. Read data comes in the
    // next cycle, and the address must be held until then.
    input  logic         host_valid_i,
    input  link_access_t host_i,
    output logic         host_busy_o,
    output link_word_t   host_data_o
);

  localparam int unsigned Depth = Bytes / BusBytes;
  localparam int unsigned BeatWords = BusBytes / LinkWordBytes;
  typedef logic [$clog2(Depth)-1:0] index_t;

  typedef struct packed {
    axi_id_t id;
    logic    last;
  } beat_tag_t;

  typedef struct packed {
    beat_tag_t tag;
    bus_data_t data;
  } r_channel_t;

  function automatic index_t index_of(addr_t address);
    return index_t'(address / BusBytes);
  endfunction

  /////////////
  // Reading //
  /////////////

  logic reading_q, fetched_q, fetches, queue_ready;
  index_t read_index_q;
  logic [$bits(ar_length_i)-1:0] beats_left_q;
  axi_id_t read_id_q;
  beat_tag_t fetched_tag_q;
  bus_data_t fetched;

  assign ar_ready_o = !reading_q;
  assign fetches = reading_q && (!fetched_q || queue_ready);

  always_ff @(posedge clk_i) begin
    if (ar_valid_i && ar_ready_o) begin
      read_index_q <= index_of(ar_address_i);
      beats_left_q <= ar_length_i;
      read_id_q <= ar_id_i;
    end else if (fetches) begin
      read_index_q  <= read_index_q + 1'b1;
      beats_left_q  <= beats_left_q - 1'b1;
      fetched_tag_q <= '{id: read_id_q, last: beats_left_q == '0};
    end
  end

  // Isolates the block RAMs' data and enable from the core's timing paths.
  pto_fifo #(
      .item_t(r_channel_t)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .in_valid_i (fetched_q),
      .in_ready_o (queue_ready),
      .in_i       ({fetched_tag_q, fetched}),
      .out_valid_o(r_valid_o),
      .out_ready_i(r_ready_i),
      .out_o      ({r_id_o, r_last_o, r_data_o})
  );

  /////////////
  // Writing //
  /////////////

  logic writing_q, writes;
  index_t write_index_q;

  assign aw_ready_o = !writing_q && !b_valid_o;
  assign w_ready_o = writing_q;
  assign writes = w_valid_i && w_ready_o;

  always_ff @(posedge clk_i) begin
    if (aw_valid_i && aw_ready_o) begin
      write_index_q <= index_of(aw_address_i);
      b_id_o <= aw_id_i;
    end else if (writes) begin
      write_index_q <= write_index_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {reading_q, fetched_q, writing_q, b_valid_o} <= '0;
    end else begin
      reading_q <= reading_q ? !(fetches && beats_left_q == '0) : ar_valid_i;
      fetched_q <= fetches || (fetched_q && !queue_ready);
      writing_q <= writing_q ? !(writes && w_last_i) : aw_valid_i && aw_ready_o;
      b_valid_o <= b_valid_o ? !b_ready_i : writes && w_last_i;
    end
  end

  /////////////
  // The RAM //
  /////////////

  logic host_granted;
  int unsigned host_word;
  bus_strobe_t host_strobe;

  assign host_busy_o = reading_q || fetched_q || writing_q;
  assign host_granted = host_valid_i && !host_busy_o;
  assign host_word = host_i.address / LinkWordBytes % BeatWords;
  assign host_strobe = bus_strobe_t'({LinkWordBytes{1'b1}}) << LinkWordBytes * host_word;
  assign host_data_o = fetched[$bits(link_word_t)*host_word+:$bits(link_word_t)];

  pto_ram #(
      .Width     ($bits(bus_data_t)),
      .Depth     (Depth),
      .StrobeBits($bits(octet_t))
  ) u_ram (
      .clk_i,
      .read_i        (fetches || (host_granted && !host_i.write)),
      .read_index_i  (reading_q ? read_index_q : index_of(host_i.address)),
      .read_data_o   (fetched),
      .write_i       (writes || (host_granted && host_i.write)),
      .write_index_i (writing_q ? write_index_q : index_of(host_i.address)),
      .write_strobe_i(writing_q ? w_strobe_i : host_strobe),
      .write_data_i  (writing_q ? w_data_i : {BeatWords{host_i.data}})
  );

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) ar_valid_i |-> ar_address_i < Bytes);
  assert property (@(posedge clk_i) disable iff (!rst_ni) aw_valid_i |-> aw_address_i < Bytes);
  assert property (@(posedge clk_i) disable iff (!rst_ni) b_valid_o && !b_ready_i |=> b_valid_o);
`endif

endmodule
