// Checks the alignment and range of every address of a transfer before it is issued, and computes
// the span that it covers.
//
// If the first and last rows are aligned and in memory, so are those between. Otherwise it walks
// the elements in the specification's order, to find the first that faults. There may be none, if
// only some quarters of a Shared tile take part.
module pto_footprint
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t memory_last_i,

    // The inputs are constant from start_i until done_o.
    input logic      start_i,
    input word_t     base_i,
    input word_t     stride_i,
    input shape_t    shape_i,
    input quarters_t quarters_i,

    // rule_o and address_o are valid with done_o. span_o is held until the next start.
    output logic  done_o,
    output rule_e rule_o,
    output word_t address_o,
    output span_t span_o
);

  typedef enum logic [2:0] {
    IDLE,
    MEASURE,
    BOUND,
    TEST,
    WALK,
    DONE
  } state_e;

  // The largest stride between two addresses in memory, and that times the number of rows.
  typedef logic signed [AddrBits:0] stride_t;
  typedef logic signed [AddrBits+ExtentBits+1:0] offset_t;

  state_e state_q;
  offset_t last_row_q, first_q, last_q;  // the first is relative to the base
  logic [2:0] align_q;  // the address bits within an element
  word_t row_start_q;
  extent_t row_q, column_q;

  function automatic logic corners_pass();
    logic strides = shape_i.rows != dim_t'(1);
    logic aligned = (base_i[2:0] & align_q) == '0 && !(strides && (stride_i[2:0] & align_q) != '0);
    logic fits = base_i >> AddrBits == '0 && !(strides && stride_i != word_t'(stride_t'(stride_i)));
    return aligned && fits && first_q >= 0 && last_q <= offset_t'(memory_last_i);
  endfunction

  function automatic logic selected();
    offset_fields_t fields = offset_fields(shape_i);
    dim_t offset = dim_t'(row_q) << fields.row_lsb | dim_t'(column_q) << fields.column_lsb;
    return quarters_i.mask[{offset[quarters_i.high_bit], offset[quarters_i.low_bit]}];
  endfunction

  function automatic word_t element_address();
    return row_start_q + (word_t'(column_q) << bits_log2(shape_i.data_type) >> 3);
  endfunction

  typedef struct packed {
    logic  is_selected;
    word_t address;
  } probe_t;

  probe_t element_d, element;
  logic settled;

  always_comb begin
    element_d = '0;
    if (state_q == WALK) element_d = '{selected(), element_address()};
  end

  pto_pipe_hold #(
      .value_t(probe_t)
  ) u_element_reg (
      .clk_i,
      .changes_i(state_q != WALK || settled),
      .value_i  (element_d),
      .settled_o(settled),
      .value_o  (element)
  );

  always_ff @(posedge clk_i) begin
    case (state_q)
      IDLE: if (start_i) state_q <= MEASURE;

      MEASURE: begin
        last_row_q <=
            offset_t'(stride_t'(stride_i)) * offset_t'({1'b0, extent_t'(shape_i.rows) - 1'b1});
        align_q <= 3'(dense_bytes(1, shape_i.data_type) - 1);
        state_q <= BOUND;
      end

      BOUND: begin
        automatic offset_t base = offset_t'(addr_t'(base_i));
        automatic addr_t   row_bytes = dense_bytes(addr_t'(shape_i.columns), shape_i.data_type);
        first_q <= last_row_q < 0 ? base + last_row_q : base;
        last_q  <= (last_row_q < 0 ? base : base + last_row_q) + offset_t'(row_bytes) - 1;
        state_q <= TEST;
      end

      TEST: begin
        rule_o <= RULE_NONE;
        row_start_q <= base_i;
        row_q <= '0;
        column_q <= '0;
        if (corners_pass()) begin
          span_o  <= '{first: addr_t'(first_q), last: addr_t'(last_q)};
          state_q <= DONE;
        end else begin
          span_o  <= '{first: '1, last: '0};
          state_q <= WALK;
        end
      end

      WALK:
      if (settled) begin
        automatic word_t address = element.address;
        automatic addr_t last_byte = addr_t'(address) | addr_t'(align_q);
        column_q <= column_q + 1'b1;
        if (column_q + 1'b1 == extent_t'(shape_i.columns)) begin
          column_q <= '0;
          row_q <= row_q + 1'b1;
          row_start_q <= row_start_q + stride_i;
          if (row_q + 1'b1 == extent_t'(shape_i.rows)) state_q <= DONE;
        end
        address_o <= address;
        if (element.is_selected) begin
          if (addr_t'(address) < span_o.first) span_o.first <= addr_t'(address);
          if (last_byte > span_o.last) span_o.last <= last_byte;
          if ((address[2:0] & align_q) != '0) begin
            rule_o  <= RULE_TRANSFER_MISALIGNED;
            state_q <= DONE;
          end else if (address >> AddrBits != '0 || last_byte > memory_last_i) begin
            rule_o  <= RULE_TRANSFER_OUT_OF_RANGE;
            state_q <= DONE;
          end
        end
      end

      default: state_q <= IDLE;
    endcase
    if (!rst_ni) state_q <= IDLE;
  end

  assign done_o = state_q == DONE;

endmodule
