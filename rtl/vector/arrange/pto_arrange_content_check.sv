// Checks the rules that depend on tile contents (indices, addresses and sort order) during a dry
// run, and reports the first violation. It also finds the address span of a gather or scatter, by
// which the scoreboard orders it among other memory accesses.
module pto_arrange_content_check
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_arrange_pkg::*;
(
    input logic clk_i,

    input addr_t memory_last_i,
    input logic start_i,
    input logic done_i,  // of a dry run

    // One position of a step that checks
    input logic          valid_i,
    input arrange_step_t step_i,
    input position_t     position_i,
    input vector_tile_t  data_tile_i,
    input word_t         index_i,
    input word_t         address_i,
    input logic          claimed_i,
    input logic          unsorted_i,

    output check_result_t check_result_o
);

  check_result_t result_q;

  always_comb begin
    check_result_o = result_q;
    check_result_o.valid = done_i;
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      result_q <= '{rule: RULE_NONE, span: '{first: '1, last: '0}, default: '0};
    end else if (valid_i) begin
      case (step_i.action)
        DO_BOUND, DO_CLAIM: begin
          result_q.source <= step_i.index[1:0];
          result_q.value  <= index_i;
          if (index_i >= word_t'(data_tile_i.rows)) result_q.rule <= RULE_INDEX_OUT_OF_RANGE;
          else if (claimed_i) result_q.rule <= RULE_INDEX_REPEATED;
        end

        DO_ORDER: begin
          result_q.source <= step_i.data[1:0];
          result_q.value  <= word_t'(position_i.column);
          if (unsorted_i) result_q.rule <= RULE_SOURCE_UNSORTED;
        end

        DO_PROBE: begin
          automatic addr_t low_bits = within_element(BitsLog2[data_tile_i.data_type]);
          automatic addr_t first = addr_t'(address_i), last = first | low_bits;
          result_q.source <= step_i.index[1:0];
          result_q.value  <= address_i;
          if (first < result_q.span.first) result_q.span.first <= first;
          if (last > result_q.span.last) result_q.span.last <= last;
          if ((first & low_bits) != '0) begin
            result_q.rule <= RULE_INDEXED_MISALIGNED;
          end else if (address_i >> AddrBits != '0 || last > memory_last_i) begin
            result_q.rule <= RULE_INDEXED_OUT_OF_RANGE;
          end
        end

        default: ;
      endcase
    end
  end

endmodule
