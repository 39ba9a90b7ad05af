// The single-cycle ALU of pto_element_lane: moves, logic, shifts, sign operations, comparisons and
// integer addition, on any type of up to Bits bits. For an integer MUL or FMA, result_o is the
// addend, which the lane adds to the product.
//
// The outputs are registers that load when enable_i is high.
module pto_element_alu
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
#(
    parameter int unsigned Bits = 32
) (
    input logic clk_i,
    input logic enable_i,

    input lane_operation_t            operation_i,
    input logic            [Bits-1:0] a_i,
    input logic            [Bits-1:0] b_i,
    input logic            [Bits-1:0] c_i,

    output logic           [Bits-1:0] result_o,
    output numeric_flags_t            flags_o
);

  typedef logic [Bits-1:0] bits_t;
  typedef logic [$clog2(Bits)-1:0] shift_t;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      automatic element_format_t format = ElementFormats[operation_i.source];
      automatic bits_t whole = ~('1 << format.size);
      automatic bits_t used = whole & ('1 << format.padding);
      automatic bits_t sign_bit = format.is_unsigned ? '0 : whole & ~(whole >> 1);
      automatic bits_t a = a_i & used, b = b_i & used;
      automatic bits_t a_magnitude = a & ~sign_bit, b_magnitude = b & ~sign_bit;
      automatic logic a_negative = a != a_magnitude, b_negative = b != b_magnitude;
      automatic shift_t shift = shift_t'(b) & shift_t'(format.size - 1'b1);

      // Every magnitude from the first NaN's up is a NaN. E4M3's only one is quiet.
      automatic bits_t hidden = bits_t'(1) << (format.fraction_bits + format.padding);
      automatic bits_t quiet = hidden >> 1;
      automatic logic ieee = format.coding == CODING_IEEE;
      automatic bits_t first_nan = ieee ? (sign_bit - hidden) | bits_t'(1) : sign_bit - 1'b1;
      automatic bits_t nan = ieee ? (sign_bit - hidden) | quiet : first_nan;
      automatic logic a_nan = format.is_float && a_magnitude >= first_nan;
      automatic logic b_nan = format.is_float && b_magnitude >= first_nan;
      automatic logic a_signals = a_nan && (a & quiet) == '0;
      automatic logic b_signals = b_nan && (b & quiet) == '0;

      // In this order -0 is below +0, as MIN and MAX need. Comparisons treat them as equal.
      automatic logic reversed = format.is_float && a_negative;
      automatic logic less = a_negative != b_negative ? a_negative : a != b && (a < b) != reversed;
      automatic logic equal = a == b || (format.is_float && (a_magnitude | b_magnitude) == '0);

      automatic bits_t result = '0;
      automatic logic invalid = 1'b0;

      case (operation_i.vector_function)
        FUNCTION_COPY: result = a_i;
        FUNCTION_SELECT: result = c_i[0] ? a_i : b_i;
        FUNCTION_ADD: result = a + b;
        FUNCTION_SUB: result = a - b;
        FUNCTION_FMA: result = c_i;
        FUNCTION_AND: result = a & b;
        FUNCTION_OR: result = a | b;
        FUNCTION_XOR: result = a ^ b;
        FUNCTION_NOT: result = ~a;
        FUNCTION_SHL: result = a << shift;
        FUNCTION_SHR: result = (a >> shift) | (a_negative ? ~(whole >> shift) : '0);
        FUNCTION_ABS: result = format.is_float ? a_magnitude : a_negative ? -a : a;
        FUNCTION_NEG: result = format.is_float ? a ^ sign_bit : -a;
        FUNCTION_RELU: begin
          result  = a_nan ? nan : a_negative ? '0 : a;
          invalid = a_signals;
        end
        FUNCTION_MIN, FUNCTION_MAX: begin
          if (a_nan) result = b_nan ? nan : b;
          else result = b_nan || less == (operation_i.vector_function == FUNCTION_MIN) ? a : b;
          invalid = a_signals || b_signals;
        end
        FUNCTION_COMPARE: begin
          case (operation_i.comparison)
            COMPARE_EQ: result[0] = equal;
            COMPARE_NE: result[0] = !equal;
            COMPARE_LT: result[0] = less && !equal;
            COMPARE_GT: result[0] = !less && !equal;
            COMPARE_LE: result[0] = less || equal;
            default:    result[0] = !less || equal;
          endcase
          if (a_nan || b_nan) result[0] = operation_i.comparison == COMPARE_NE;
          invalid = a_signals || b_signals;
        end
        default: ;
      endcase

      result_o <= result & whole;
      flags_o  <= invalid ? Invalid : '0;
    end
  end

endmodule
