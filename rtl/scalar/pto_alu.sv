// The combinational ALU: addition, logic, shifts, minimum, maximum, select and compare. For any
// other action result_o is left_i + right_i, which serves as a jump's target, a prefetch's address
// and a dimension's value.
module pto_alu
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input form_info_t info_i,
    input word_t      left_i,
    input word_t      right_i,
    input word_t      third_i,

    output word_t sum_o,
    output logic  condition_o,  // the form's comparison is true
    output word_t result_o
);

  word_t difference;
  logic is_signed, borrow, less;

  assign sum_o = left_i + right_i;
  assign {borrow, difference} = {1'b0, left_i} - {1'b0, right_i};
  assign is_signed = info_i.is_signed || info_i.condition inside {CONDITION_LT, CONDITION_GE};
  assign less = borrow ^ (is_signed && left_i[WordBits-1] != right_i[WordBits-1]);

  always_comb begin
    unique case (info_i.condition)
      CONDITION_EQ: condition_o = left_i == right_i;
      CONDITION_NE: condition_o = left_i != right_i;
      CONDITION_AND: condition_o = (left_i & right_i) != '0;
      CONDITION_OR: condition_o = (left_i | right_i) != '0;
      CONDITION_LT, CONDITION_LTU: condition_o = less;
      CONDITION_GE, CONDITION_GEU: condition_o = !less;
    endcase
  end

  // One rotation serves both directions. The bits that wrap are then masked.
  function automatic word_t shifted();
    logic to_left = info_i.action == ACTION_SHIFT_LEFT;
    word_t value = operand_of(info_i, left_i);
    bit_index_t amount = bit_index_t'(right_i) & (info_i.word ? bit_index_t'(HalfBits - 1) : '1);
    bit_index_t rotation = to_left ? -amount : amount;
    word_t rotated = word_t'({value, value} >> rotation);
    word_t kept = to_left ? word_t'('1) << amount : word_t'('1) >> amount;
    return info_i.is_signed && value[WordBits-1] ? rotated | ~kept : rotated & kept;
  endfunction

  always_comb begin
    case (info_i.action)
      ACTION_SUB: result_o = difference;
      ACTION_AND: result_o = left_i & right_i;
      ACTION_OR: result_o = left_i | right_i;
      ACTION_XOR: result_o = left_i ^ right_i;
      ACTION_SHIFT_LEFT, ACTION_SHIFT_RIGHT: result_o = shifted();
      ACTION_MIN: result_o = less ? left_i : right_i;
      ACTION_MAX: result_o = less ? right_i : left_i;
      ACTION_SELECT: result_o = third_i != '0 ? left_i : right_i;
      ACTION_COMPARE: result_o = word_t'(condition_o);
      default: result_o = sum_o;
    endcase
  end

endmodule
