// The scalar core's AXI client for loads and stores, one access at a time. It checks the address,
// stalls while a tile transfer overlaps it, and reads or writes the one or two aligned 64-bit words
// that hold its bytes.
module pto_data_port
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  addr_t     memory_last_i,
    input  logic      halt_i,
    output activity_e activity_o,     // ACTIVITY_IDLE when it has no access

    // An access ends with one cycle of done_o or of rule_o. The low bytes of loaded_o are those
    // that were read, from then until the next access is taken.
    input  data_access_t access_i,
    output logic         done_o,
    output word_t        loaded_o,
    output rule_e        rule_o,
    output word_t        address_o,

    // The access's bytes, for the scoreboard's hazard check, whose result is blocked_i.
    output span_t span_o,
    output logic  write_o,
    input  logic  blocked_i,
    output logic  stored_o,   // memory has answered a store within span_o

    output logic            ar_valid_o,
    input  logic            ar_ready_i,
    output burst_t          ar_o,
    input  logic            r_valid_i,
    output logic            r_ready_o,
    input  read_beat_t      r_i,
    output logic            w_valid_o,
    input  logic            w_ready_i,
    output write_beat_t     w_o,
    input  write_response_t b_i
);

  localparam int unsigned AccessStages = 1;
  localparam int unsigned WordShift = $clog2(WordBytes);
  typedef logic [WordShift-1:0] byte_index_t;
  typedef logic [WordBytes-1:0] byte_mask_t;

  typedef enum logic [2:0] {
    STATE_IDLE,
    STATE_CHECK,
    STATE_ORDER,
    STATE_SEND,
    STATE_WAIT,
    STATE_END
  } state_e;

  state_e state_q;
  logic probe_q, aligned_q;
  logic [AddrBits:0] last_q;
  access_bytes_t bytes_q;
  addr_t word_address_q;
  byte_mask_t strobe_q, next_strobe_q;  // of this word, and of the one after it
  word_t data_q;  // rotated, so that each byte is in its lane of memory's words
  rule_e rule_q;
  byte_index_t offset;
  data_access_t access;
  logic access_stable, takes, answered, error;

  pto_pipe_reg #(
      .value_t(data_access_t),
      .Stages (AccessStages)
  ) u_access_reg (
      .clk_i,
      .value_i(access_i),
      .value_o(access)
  );

  // A store's data also waits for the index of its register, in pto_datapath.
  pto_pipe_wait #(
      .Stages(OperandStages + AccessStages)
  ) u_wait (
      .clk_i,
      .changes_i(!rst_ni || !access_i.valid || state_q == STATE_END),
      .settled_o(access_stable)
  );

  assign takes = state_q == STATE_IDLE && access.valid && access_stable && !halt_i;
  assign offset = byte_index_t'(address_o);
  assign answered = write_o ? b_i.valid : r_valid_i;
  assign error = write_o ? b_i.error : r_i.error;

  function automatic word_t rotated_down(word_t data, byte_index_t bytes);
    return word_t'({data, data} >> {bytes, 3'b0});
  endfunction

  function automatic rule_e address_rule();
    if (aligned_q && (offset & byte_index_t'(bytes_q - 1'b1)) != '0) return RULE_ACCESS_MISALIGNED;
    if (address_o >> AddrBits != '0 || last_q > {1'b0, memory_last_i}) begin
      return RULE_ACCESS_OUT_OF_RANGE;
    end
    return RULE_NONE;
  endfunction

  function automatic word_t merged(bus_data_t beat);
    word_t arrived = beat[{word_address_q[BusLog2-1:0], 3'b0}+:WordBits];
    word_t data = data_q;
    for (int unsigned i = 0; i < WordBytes; i++) if (strobe_q[i]) data[8*i+:8] = arrived[8*i+:8];
    return data;
  endfunction

  always_ff @(posedge clk_i) begin
    if (takes) begin
      automatic access_bytes_t last_offset = access.bytes - 1'b1;
      probe_q <= access.probe;
      write_o <= access.write;
      aligned_q <= access.aligned;
      bytes_q <= access.bytes;
      address_o <= access.address;
      last_q <= {1'b0, addr_t'(access.address)} + $bits(last_q)'(last_offset);
      data_q <= access.data;
    end else if (state_q == STATE_CHECK) begin
      rule_q <= address_rule();
      word_address_q <= {address_o[AddrBits-1:WordShift], WordShift'(0)};
      {next_strobe_q, strobe_q} <= ~({2 * WordBytes{1'b1}} << bytes_q) << offset;
      data_q <= rotated_down(data_q, -offset);
    end else if (state_q == STATE_WAIT && answered) begin
      if (error) rule_q <= RULE_BUS_ERROR;
      if (!write_o) data_q <= merged(r_i.data);
      word_address_q <= word_address_q + WordBytes;
      {next_strobe_q, strobe_q} <= {byte_mask_t'(0), next_strobe_q};
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q <= STATE_IDLE;
    end else begin
      case (state_q)
        STATE_IDLE:  if (takes) state_q <= STATE_CHECK;
        STATE_CHECK: state_q <= STATE_ORDER;
        STATE_ORDER: begin
          if (probe_q || rule_q != RULE_NONE || halt_i) state_q <= STATE_END;
          else if (!blocked_i) state_q <= STATE_SEND;
        end
        STATE_SEND:  if (write_o ? w_ready_i : ar_ready_i) state_q <= STATE_WAIT;
        STATE_WAIT: begin
          if (answered) state_q <= next_strobe_q == '0 || error || halt_i ? STATE_END : STATE_SEND;
        end
        default:     state_q <= STATE_IDLE;
      endcase
    end
  end

  assign done_o = state_q == STATE_END && rule_q == RULE_NONE;
  assign rule_o = state_q == STATE_END ? rule_q : RULE_NONE;
  assign loaded_o = rotated_down(data_q, offset);
  assign stored_o = done_o && write_o && !probe_q;
  assign span_o = '{first: addr_t'(address_o), last: addr_t'(last_q)};
  assign activity_o = state_q == STATE_IDLE ? ACTIVITY_IDLE :
                      state_q == STATE_ORDER ? ACTIVITY_ORDER : ACTIVITY_MEMORY;

  assign ar_valid_o = state_q == STATE_SEND && !write_o;
  assign ar_o = '{address: {word_address_q[AddrBits-1:BusLog2], BusLog2'(0)}, last_beat: '0};
  assign r_ready_o = 1'b1;
  assign w_valid_o = state_q == STATE_SEND && write_o;
  assign w_o = '{
          burst: ar_o,
          last: 1'b1,
          strobe: bus_strobe_t'(strobe_q) << word_address_q[BusLog2-1:0],
          data: {BusBytes / WordBytes{data_q}}
      };

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   r_valid_i || b_i.valid |-> state_q == STATE_WAIT);
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   ar_valid_o || w_valid_o |-> ar_o.address <= memory_last_i);
`endif

endmodule
