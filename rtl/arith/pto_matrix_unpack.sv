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

  logic decoded_valid_q, float_q;
  multiplicand_t decoded_q, multiplicand_q;

  assign multiplicand_o = multiplicand_q;

  always_ff @(posedge clk_i) begin
    // A float's fields, widened to those of FP32. `special` is set for the exponent of an infinity.
    automatic logic sign = 1'b0, special = 1'b0, nan = 1'b0;
    automatic logic [Fp32ExponentBits-1:0] exponent = '0, bias = '0;
    automatic fraction_t fraction = '0;
    automatic slot_t x = '0, magnitude = '0;

    if (decoded_valid_q) begin : normalise
      automatic multiplicand_t result = decoded_q;
      automatic significand_t  significand = decoded_q.number.significand;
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
      automatic scale_t scale = element_i.scale;
      automatic logic is_float = 1'b1, is_signed = 1'b0;
      automatic logic [IntegerBits-1:0] value = '0;
      automatic input_exponent_t scaling = '0, biased = '0;
      automatic multiplicand_t result;

      x = element_i.slot >> {control_i.nibble, 2'b00};
      case (control_i.data_type)
        TYPE_HIF8: begin
          // A prefix says how the rest divides into a sign-and-magnitude exponent and a fraction.
          // The denormals are the biased exponents 1 to 7.
          automatic logic below_one = 1'b0;
          automatic logic [3:0] binade = '0;
          automatic logic [2:0] top = x[2:0];
          casez (x[6:3])
            4'b11??: {below_one, binade, top} = {x[4], 1'b1, x[3:1], x[0], 2'b0};
            4'b10??: {below_one, binade, top} = {x[4], 2'b01, x[3:2], x[1:0], 1'b0};
            4'b01??: {below_one, binade} = {x[4], 3'b001, x[3]};
            4'b001?: {below_one, binade} = {x[3], 4'b0001};
            default: ;
          endcase
          {sign, bias} = {x[7], 8'(Hif8Bias)};
          exponent = x[6:3] == '0 ? 8'(x[2:0]) : below_one ? bias - 8'(binade) : bias + 8'(binade);
          special = x[6:0] == 7'(Hif8.infinity);
          nan = x[7:0] == 8'(Hif8.nan);
          if (x[6:3] != '0 && !special) fraction[Fp32FractionBits-1-:Hif8FractionBits] = top;
        end
        TYPE_S16:  {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[15:0]))};
        TYPE_S8:   {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[7:0]))};
        TYPE_S4X2: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[3:0]))};
        TYPE_U16:  {is_float, value} = {1'b0, IntegerBits'(x[15:0])};
        TYPE_U8:   {is_float, value} = {1'b0, IntegerBits'(x[7:0])};
        TYPE_U4X2: {is_float, value} = {1'b0, IntegerBits'(x[3:0])};
        default:   ;
      endcase

      if (is_float) begin
        // The other floats. The loop unrolls, so each format is constant and its shifts are wiring.
        // ORing the one that matches into zeros makes an AND-OR tree, not a chain of multiplexers.
        for (int t = int'(TYPE_FP32); t <= int'(TYPE_E1M2X2); t++) begin
          if (t != int'(TYPE_HIF8) && control_i.data_type == data_type_e'(t)) begin
            automatic element_format_t format = ElementFormats[t];
            automatic slot_t ones = ~('1 << (format.bits - 1'b1));
            magnitude = x >> format.padding & ones;
            sign |= 1'(x >> (format.padding + format.bits - 1'b1));
            exponent |= 8'(magnitude >> format.fraction_bits);
            fraction |= fraction_t'(magnitude) << (Fp32FractionBits - 32'(format.fraction_bits));
            bias |= 8'(power_t'(1) - format.min_exponent);
            special |= format.coding == CODING_IEEE
                && (magnitude ^ ones) >> format.fraction_bits == '0;
            nan |= format.coding == CODING_ONE_NAN && magnitude == ones;
          end
        end
        if (control_i.scaled) scaling = input_exponent_t'(scale) - ScaleBias;
        biased = input_exponent_t'({exponent | 8'(exponent == '0)});
        result.number = '{
            nan: nan | (special & (fraction != '0)) | (control_i.scaled & (&scale)),
            infinite : special,
            sign: sign,
            exponent: biased - input_exponent_t'(bias) + scaling,
            significand: {exponent != '0, fraction}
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
