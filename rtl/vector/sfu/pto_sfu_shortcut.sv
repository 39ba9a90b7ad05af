// The results that need no iteration: those of NaNs, infinities, zeros and operands outside the
// function's domain, the logarithm of one, and a remainder that is its own dividend.
module pto_sfu_shortcut
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_format_pkg::*;
  import pto_element_pkg::*;
  import pto_sfu_pkg::*;
(
    input logic             enable_i,
    input vector_function_e function_i,
    input logic             is_float_i,
    input operand_t         a_i,         // the dividend
    input operand_t         b_i,         // the divisor, or the only operand

    output logic     applies_o,
    output outcome_t outcome_o
);

  typedef enum logic [2:0] {
    ITERATE,
    ZERO,
    ONE,
    DIVIDEND,
    INFINITY,
    POLE,
    QUIET_NAN,
    INVALID
  } answer_e;

  localparam word_t LeadingOne = word_t'(1) << (OperandBits - 1);

  unpacked_t a, b;
  logic a_infinite, b_infinite, sign;
  answer_e answer;

  assign a = a_i.number;
  assign b = b_i.number;
  assign a_infinite = a.number_class == NUMBER_INFINITE;
  assign b_infinite = b.number_class == NUMBER_INFINITE;

  always_comb begin
    answer = ITERATE;
    sign   = b.sign;
    if (enable_i) begin
      case (function_i)
        FUNCTION_DIV, FUNCTION_RECIP: begin
          sign = a.sign ^ b.sign;
          if (a_infinite) answer = b_infinite ? INVALID : INFINITY;
          else if (b.zero) answer = a.zero ? INVALID : POLE;
          else if (a.zero || b_infinite) answer = ZERO;
        end
        FUNCTION_REM: begin
          if (a_infinite || b.zero) answer = INVALID;
          else if (a.zero) answer = ZERO;
          else if (a.sign == b.sign && (b_infinite || a.exponent < b.exponent)) answer = DIVIDEND;
          else if (b_infinite) answer = INFINITY;
        end
        FUNCTION_SQRT: begin
          if (b.zero) answer = ZERO;
          else if (b.sign) answer = INVALID;
          else if (b_infinite) answer = INFINITY;
        end
        FUNCTION_RSQRT: begin
          if (b.zero) answer = POLE;
          else if (b.sign) answer = INVALID;
          else if (b_infinite) answer = ZERO;
        end
        FUNCTION_LOG: begin
          sign = b.zero;
          if (b.zero) answer = POLE;
          else if (b.sign) answer = INVALID;
          else if (b_infinite) answer = INFINITY;
          else if (b.exponent == '0 && b_i.significand == LeadingOne) answer = ZERO;
        end
        default: begin  // the exponential
          sign = 1'b0;
          if (b.zero) answer = ONE;
          else if (b_infinite) answer = b.sign ? ZERO : INFINITY;
        end
      endcase
      if (!is_float_i && b.zero) answer = ZERO;
      if (a.number_class == NUMBER_QUIET_NAN || b.number_class == NUMBER_QUIET_NAN) begin
        answer = QUIET_NAN;
      end
      if (a.number_class == NUMBER_SIGNALLING_NAN || b.number_class == NUMBER_SIGNALLING_NAN) begin
        answer = INVALID;
      end
    end
  end

  assign applies_o = answer != ITERATE;

  always_comb begin
    outcome_o = '{number_class: NUMBER_FINITE, pole: answer == POLE, sign: sign, default: '0};
    case (answer)
      ONE: outcome_o.magnitude = word_t'(1);
      DIVIDEND: begin
        outcome_o.magnitude = a_i.significand;
        outcome_o.exponent  = a.exponent - power_t'(OperandBits - 1);
      end
      INFINITY, POLE: outcome_o.number_class = NUMBER_INFINITE;
      QUIET_NAN: outcome_o.number_class = NUMBER_QUIET_NAN;
      INVALID: outcome_o.number_class = NUMBER_SIGNALLING_NAN;
      default: ;
    endcase
  end

endmodule
