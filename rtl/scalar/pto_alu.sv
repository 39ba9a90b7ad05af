// The operations that take one cycle. For an action that is not its own, the result is the sum,
// which is the target of a jump, the address of a prefetch and the value of a dimension.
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
    output logic  holds_o,  // the form's condition
    output word_t result_o
);

  word_t flip, shifted;
  bit_index_t amount;
  logic is_signed, less;

  assign sum_o = left_i + right_i;

  // Flipping both sign bits turns a signed comparison into an unsigned one.
  assign is_signed = info_i.is_signed || info_i.condition inside {CONDITION_LT, CONDITION_GE};
  assign flip = {is_signed, (WordBits - 1)'(0)};
  assign less = (left_i ^ flip) < (right_i ^ flip);

  always_comb begin
    unique case (info_i.condition)
      CONDITION_EQ: holds_o = left_i == right_i;
      CONDITION_NE: holds_o = left_i != right_i;
      CONDITION_AND: holds_o = (left_i & right_i) != '0;
      CONDITION_OR: holds_o = (left_i | right_i) != '0;
      CONDITION_LT, CONDITION_LTU: holds_o = less;
      CONDITION_GE, CONDITION_GEU: holds_o = !less;
    endcase
  end

  assign amount  = bit_index_t'(right_i) & bit_index_t'(info_i.word ? HalfBits - 1 : WordBits - 1);
  assign shifted = operand_of(info_i, left_i);

  always_comb begin
    case (info_i.action)
      ACTION_SUB: result_o = left_i - right_i;
      ACTION_AND: result_o = left_i & right_i;
      ACTION_OR: result_o = left_i | right_i;
      ACTION_XOR: result_o = left_i ^ right_i;
      ACTION_SHIFT_LEFT: result_o = left_i << amount;
      ACTION_SHIFT_RIGHT: begin
        result_o = word_t'(signed'({is_signed && shifted[WordBits-1], shifted}) >>> amount);
      end
      ACTION_MIN: result_o = less ? left_i : right_i;
      ACTION_MAX: result_o = less ? right_i : left_i;
      ACTION_SELECT: result_o = third_i != '0 ? left_i : right_i;
      ACTION_COMPARE: result_o = word_t'(holds_o);
      default: result_o = sum_o;
    endcase
  end

endmodule
