// Executes the division and remainder forms, by restoring division of the magnitudes at a bit a
// cycle. Division by zero gives zero, and the dividend as the remainder.
module pto_divider
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,

    input  logic         run_i,
    input  decoded_t     decoded_i,
    input  word_t        left_i,
    input  word_t        right_i,
    output scalar_step_t step_o
);

  // One cycle to load, one for each bit, and two to write the results.
  typedef logic [$clog2(WordBits+3)-1:0] count_t;
  localparam count_t WritesFirst = count_t'(WordBits + 1);

  form_info_t info;
  count_t count_q;
  word_t divisor_q, remainder_q;
  word_t quotient_q;  // its bits come in at the bottom as the dividend's leave at the top
  logic dividend_negative_q, divisor_negative_q;

  assign info = decoded_i.info;

  function automatic word_t negated_if(logic negate, word_t value);
    return (value ^ {WordBits{negate}}) + word_t'(negate);
  endfunction

  function automatic logic is_negative(word_t value);
    return info.is_signed && (info.word ? value[HalfBits-1] : value[WordBits-1]);
  endfunction

  always_ff @(posedge clk_i) begin
    count_q <= run_i ? count_q + 1'b1 : '0;
    if (run_i && count_q == '0) begin
      dividend_negative_q <= is_negative(left_i);
      divisor_negative_q <= is_negative(right_i);
      quotient_q <= negated_if(is_negative(left_i), operand_of(info, left_i));
      divisor_q <= negated_if(is_negative(right_i), operand_of(info, right_i));
      remainder_q <= '0;
    end else if (run_i && count_q < WritesFirst) begin
      // The remainder holds fewer bits of the dividend than a word, so its top bit is clear.
      automatic word_t shifted = {remainder_q[WordBits-2:0], quotient_q[WordBits-1]};
      automatic logic [WordBits:0] difference = {1'b0, shifted} - {1'b0, divisor_q};
      automatic logic fits = !difference[WordBits];
      remainder_q <= fits ? word_t'(difference) : shifted;
      quotient_q  <= {quotient_q[WordBits-2:0], fits && divisor_q != '0};
    end
  end

  function automatic word_t result(logic quotient);
    return negated_if(dividend_negative_q ^ (quotient && divisor_negative_q),
                      quotient ? quotient_q : remainder_q);
  endfunction

  logic second;
  assign second = count_q[0] != WritesFirst[0];

  always_comb begin
    automatic logic wants_quotient = (info.action == ACTION_DIV) != second;
    step_o = '0;
    if (run_i && count_q >= WritesFirst) begin
      step_o = writes(second ? decoded_i.dst2 : decoded_i.dst, result(wants_quotient), second);
    end
  end

endmodule
