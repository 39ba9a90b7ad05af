// Computes the value that a step writes, and holds the state that carries over between positions
// and steps: the keys of a sort group, the progress of a merge, the bins of a histogram, and the
// elements that a scatter has written.
module pto_arrange_values
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_arrange_pkg::*;
(
    input logic clk_i,

    // From the walker
    input vector_t       command_i,
    input logic          start_i,
    input logic          walking_i,
    input arrange_step_t step_i,
    input position_t     position_i,
    input extent_t       group_i,
    input logic          next_i,

    // To and from the operands, which are valid with valid_i
    output extent_t      ranked_o,
    output extent_t      merged_o,
    input  logic         valid_i,
    input  word_t        data_i,
    input  word_t        other_i,
    input  logic         has_data_i,
    input  logic         has_other_i,
    input  element_ref_t target_i,

    output logic  valid_o,
    output word_t value_o,
    output logic  claimed_o,    // the target, by an earlier position
    output logic  unsorted_o,   // the data sorts before its left neighbour
    output logic  signalling_o  // the command has sorted a signalling NaN
);

  step_action_e action;
  sort_key_t left, right;
  key_t previous_q;
  bin_word_t bin_word, addend, sum_q;
  logic [23:0] prefix, prefix_q;  // the bytes of a U32 above the one that is counted
  logic [$clog2($bits(bin_word_t))-1:0] claim;
  bin_t bin;
  rank_t member, rank;
  logic first, take_left, bin_stall, summed;

  assign action = step_i.action;
  assign first  = position_i.column == '0;

  /////////////
  // Sorting //
  /////////////

  always_comb begin
    {left, right} = '0;
    if (valid_i && action inside {DO_ORDER, DO_MERGE, DO_KEY}) begin
      left  = sort_key(data_i, command_i.source[0].data_type, command_i.scalar[0][0]);
      right = sort_key(other_i, command_i.source[0].data_type, command_i.scalar[0][0]);
    end
  end

  assign take_left = has_data_i && (!has_other_i || left.key <= right.key);
  assign unsorted_o = !first && left.key < previous_q;
  assign member = rank_t'(position_i.column - group_i);
  assign ranked_o = group_i + extent_t'(rank);

  pto_arrange_ranker u_ranker (
      .clk_i,
      .member_i (member),
      .write_i  (next_i && action == DO_KEY),
      .key_i    (left.key),
      .request_i(walking_i && step_i.to == RANKED),
      .rank_o   (rank)
  );

  //////////
  // Bins //
  //////////

  always_comb begin
    bin = bin_t'(position_i.column);
    {addend, claim, prefix} = '0;
    if (valid_i && action == DO_CLAIM) begin
      {bin, claim} = $bits({bin, claim})'(target_i.offset >> target_i.width);
      addend = bin_word_t'(1) << claim;
    end else if (valid_i && action == DO_HISTOGRAM) begin
      {prefix, bin} = data_i[31:0] >> 8 * counted_byte(command_i);
      addend = bin_word_t'(prefix_bytes(command_i) == '0 || prefix == prefix_q);
    end
  end

  assign summed = next_i && action == DO_SUM && bin == bin_t'(Bins - 1);

  pto_arrange_bins u_bins (
      .clk_i,
      .clear_i  (start_i || summed),
      .request_i(valid_i && action inside {DO_CLAIM, DO_HISTOGRAM, DO_SUM}),
      .index_i  (bin),
      .stall_o  (bin_stall),
      .word_o   (bin_word),
      .next_i,
      .add_i    (addend)
  );

  assign claimed_o = (bin_word & addend) != '0;
  assign valid_o   = valid_i && !bin_stall;

  ////////////
  // Values //
  ////////////

  function automatic word_t triangle();
    int   beyond = int'(position_i.column) - int'(position_i.row) - int'(command_i.scalar[0]);
    logic upper = command_i.scalar[1][0];
    return (upper ? beyond < 0 : beyond > 0) ? '0 : one_of(command_i.destination[0].data_type);
  endfunction

  function automatic word_t counted();
    word_t column = word_t'(position_i.column);
    return command_i.scalar[0] + (command_i.scalar[1][0] ? -column : column);
  endfunction

  always_comb begin
    value_o = data_i;
    if (valid_i) begin
      case (action)
        DO_PAD: value_o = pad_value(command_i.pad, command_i.destination[0].data_type);
        DO_FILL: value_o = command_i.scalar[0];
        DO_COUNT: value_o = counted();
        DO_TRIANGLE: value_o = triangle();
        DO_MERGE: value_o = take_left ? data_i : other_i;
        DO_NUMBER: value_o = word_t'(member);
        DO_SUM: value_o = word_t'(bin_word_t'(bin_word + (first ? '0 : sum_q)));
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      merged_o <= '0;
      signalling_o <= 1'b0;
    end
    if (next_i) begin
      previous_q <= left.key;
      sum_q <= bin_word_t'(value_o);
      if (action == DO_PREFIX) prefix_q <= (first ? '0 : prefix_q << 8) | $bits(prefix_q)'(data_i);
      if (action == DO_MERGE && take_left) merged_o <= merged_o + 1'b1;
      if (action != DO_ORDER && (left.signalling || right.signalling)) signalling_o <= 1'b1;
    end
  end

endmodule
