// Decodes an element of any matrix input type into multiplicand_t, the one format that the CUBE's
// lanes take, and applies its MX scale exactly. The result comes after two cycles, and holds.
//
// Instances share one compiled body in Verilator; pto_cube_lane has the rules.
module pto_matrix_unpack
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_arith_pkg::*;
  import pto_matrix_pkg::*;
(
    input logic clk_i,

    input unpack_control_t control_i,
    input scaled_slot_t    element_i,

    output multiplicand_t multiplicand_o
);

  localparam input_exponent_t ScaleBias = input_exponent_t'(E8m0.bias);
  localparam int unsigned IntegerBits = 17;  // holds both S16 and U16

  typedef logic [Fp32FractionBits-1:0] fraction_t;
  typedef logic [SignificandBits-1:0] significand_t;
  typedef logic [$clog2(SignificandBits)-1:0] shift_t;

  // A float with its fields widened to those of FP32.
  typedef struct packed {
    logic       sign;
    logic [7:0] exponent;
    fraction_t  fraction;
    logic [7:0] bias;
  } fields_t;

  logic decoded_valid_q, float_q;
  multiplicand_t decoded_q, multiplicand_q;

  assign multiplicand_o = multiplicand_q;

  always_ff @(posedge clk_i) begin
    if (decoded_valid_q) begin : normalise
      automatic multiplicand_t result = decoded_q;
      automatic significand_t significand = decoded_q.number.significand;
      automatic shift_t shift = '0, skip;

      if (float_q && !significand[Fp32FractionBits]) begin
        for (int level = $bits(shift_t) - 1; level >= 0; level--) begin
          skip = shift_t'((significand >> (SignificandBits - 2 ** level)) == '0) << level;
          significand <<= skip;
          shift |= skip;
        end
        result.number.significand = significand;
        result.number.exponent -= input_exponent_t'(shift);
      end
      multiplicand_q <= result;
    end

    if (control_i.valid) begin : decode
      automatic slot_t x = element_i.slot >> {control_i.nibble, 2'b00};
      automatic scale_t scale = element_i.scale;
      automatic logic is_float = 1'b1, is_signed = 1'b0, special = 1'b0, nan = 1'b0;
      automatic logic [IntegerBits-1:0] value = '0;
      automatic logic [3:0] binade = '0;
      automatic fields_t f = '0;
      automatic multiplicand_t result;

      // special: the element has the exponent of an infinity, so it is one or a NaN.
      case (control_i.data_type)
        TYPE_HIF8: begin
          // A prefix says how the rest divides into a sign-and-magnitude exponent and a fraction.
          // The denormals are the biased exponents 1 to 7.
          automatic logic below_one = 1'b0;
          automatic logic [2:0] fraction = x[2:0];
          casez (x[6:3])
            4'b11??: {below_one, binade, fraction} = {x[4], 1'b1, x[3:1], x[0], 2'b0};
            4'b10??: {below_one, binade, fraction} = {x[4], 2'b01, x[3:2], x[1:0], 1'b0};
            4'b01??: {below_one, binade} = {x[4], 3'b001, x[3]};
            4'b001?: {below_one, binade} = {x[3], 4'b0001};
            default: ;
          endcase
          f = {x[7], 8'b0, fraction, (Fp32FractionBits - 3)'(0), 8'(Hif8Bias)};
          f.exponent = below_one ? f.bias - 8'(binade) : f.bias + 8'(binade);
          if (x[6:3] == '0) f.exponent = 8'(x[2:0]);
          special = x[6:0] == 7'(Hif8.infinity);
          if (x[6:3] == '0 || special) f.fraction = '0;
          nan = x[7:0] == 8'(Hif8.nan);
        end
        TYPE_S16: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[15:0]))};
        TYPE_S8: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[7:0]))};
        TYPE_S4X2: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[3:0]))};
        TYPE_U16: {is_float, value} = {1'b0, IntegerBits'(x[15:0])};
        TYPE_U8: {is_float, value} = {1'b0, IntegerBits'(x[7:0])};
        TYPE_U4X2: {is_float, value} = {1'b0, IntegerBits'(x[3:0])};
        default: begin
          // The loop unrolls, so each format is constant and its shifts are only wiring. ORing the
          // one that matches into zeros makes an AND-OR tree, and not a chain of multiplexers.
          for (int t = int'(TYPE_FP32); t <= int'(TYPE_E1M2X2); t++) begin
            if (t != int'(TYPE_HIF8) && control_i.data_type == data_type_e'(t)) begin
              automatic element_format_t format = ElementFormats[t];
              automatic slot_t ones = ~('1 << (format.bits - 1'b1));
              automatic slot_t magnitude = x >> format.padding & ones;
              f.sign |= 1'(x >> (format.padding + format.bits - 1'b1));
              f.exponent |= 8'(magnitude >> format.fraction_bits);
              f.fraction |= fraction_t'(magnitude)
                  << (Fp32FractionBits - 32'(format.fraction_bits));
              f.bias |= 8'(power_t'(1) - format.min_exponent);
              special |= format.coding == CODING_IEEE
                  && (magnitude ^ ones) >> format.fraction_bits == '0;
              nan |= format.coding == CODING_ONE_NAN && magnitude == ones;
            end
          end
        end
      endcase

      if (is_float) begin
        result.number = '{
                nan: nan | (special & (f.fraction != '0)) | (control_i.scaled & (&scale)),
                infinite: special,
                sign: f.sign,
                exponent: input_exponent_t'({f.exponent | 8'(f.exponent == '0)})
                    - input_exponent_t'(f.bias)
                    + (control_i.scaled ? input_exponent_t'(scale) - ScaleBias : '0),
                significand: {f.exponent != '0, f.fraction}
            };
      end else if (ByteTerms == QuadTerms && control_i.quad) begin
        for (int i = 0; i < QuadTerms; i++) begin
          if (!control_i.present[i]) result.quad[i] = '0;
          else if (control_i.data_type inside {TYPE_S8, TYPE_U8})
            result.quad[i] = {is_signed & x[8*i+7], x[8*i+:8]};
          else result.quad[i] = {{(QuadBits - 4) {is_signed & x[4*i+3]}}, x[4*i+:4]};
        end
      end else begin
        result.number = '{sign: value[IntegerBits-1], default: '0};
        result.number.significand[IntegerBits-1:0] = value[IntegerBits-1] ? -value : value;
      end
      decoded_q <= result;
      float_q   <= is_float;
    end

    decoded_valid_q <= control_i.valid;
  end

endmodule
