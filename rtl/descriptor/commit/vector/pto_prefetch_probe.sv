// Checks the addresses of a TPREFETCH, which has no other effect, since there is no data cache. A
// row that lies in memory takes a cycle. Any other is walked, to find the first element that
// faults.
module pto_prefetch_probe
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t memory_last_i,

    // The inputs are constant from start_i until done_o.
    input logic   start_i,
    input word_t  base_i,
    input word_t  stride_i,  // in elements
    input shape_t shape_i,

    output logic     done_o,
    output finding_t finding_o  // with done_o
);

  logic  busy_q;
  word_t row_start_q;  // in elements
  dim_t row_q, column_q;

  function automatic word_t address_of(dim_t column, logic [2:0] width_log2);
    word_t index = row_start_q + word_t'(column);
    return base_i + (width_log2 < 3'd3 ? index >> 1 : index << (width_log2 - 3'd3));
  endfunction

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    if (start_i) begin
      {row_start_q, row_q, column_q} <= '0;
      busy_q <= 1'b1;
    end else if (busy_q) begin
      automatic logic [2:0] width_log2 = bits_log2(shape_i.data_type);
      automatic word_t address = address_of(column_q, width_log2);
      automatic word_t row_end = address_of(shape_i.columns - 1'b1, width_log2);
      automatic logic row_passes = row_end <= word_t'(memory_last_i);
      automatic rule_e rule = RULE_NONE;

      if (address > word_t'(memory_last_i)) rule = RULE_PREFETCH_OUT_OF_RANGE;
      if ((address << 3 & ~(~word_t'(0) << width_log2)) != '0) rule = RULE_PREFETCH_MISALIGNED;
      finding_o <= {rule, address};
      column_q  <= row_passes ? '0 : column_q + 1'b1;
      if (row_passes) begin
        row_q <= row_q + 1'b1;
        row_start_q <= row_start_q + stride_i;
      end
      if (rule != RULE_NONE || (row_passes && row_q + 1'b1 == shape_i.rows)) begin
        busy_q <= 1'b0;
        done_o <= 1'b1;
      end
    end
    if (!rst_ni) {busy_q, done_o} <= '0;
  end

endmodule
