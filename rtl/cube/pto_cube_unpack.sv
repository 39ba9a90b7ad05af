// Turns an element of any matrix input type into the one format that lanes know, with its MX scale
// applied exactly. It takes two cycles, and holds its result until the next.
//
// It keeps to the lane's rules for a shared compiled body.
module pto_cube_unpack
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,

    input unpack_control_t control_i,
    input element_t        element_i,

    output multiplicand_t multiplicand_o
);

  localparam int ScaleBias = 127;
  localparam int unsigned IntegerBits = 17;  // holds both S16 and U16

  typedef logic [SignificandBits-1:0] significand_t;
  typedef logic [$clog2(SignificandBits)-1:0] shift_t;

  // A float with its fields widened to those of FP32.
  typedef struct packed {
    logic                    sign;
    logic [7:0]              exponent;
    logic [FractionBits-1:0] fraction;
    logic [7:0]              bias;
  } fields_t;

  logic decoded_valid_q, float_q;
  multiplicand_t decoded_q, multiplicand_q;

  assign multiplicand_o = multiplicand_q;

  always_ff @(posedge clk_i) begin
    if (decoded_valid_q) begin : normalise
      automatic multiplicand_t result = decoded_q;
      automatic significand_t significand = decoded_q.number.significand;
      automatic shift_t shift = '0, skip;

      if (float_q && !significand[FractionBits]) begin
        for (int level = $bits(shift_t) - 1; level >= 0; level--) begin
          skip = shift_t'((significand >> (SignificandBits - 2 ** level)) == '0) << level;
          significand <<= skip;
          shift |= skip;
        end
        result.number.significand = significand;
        result.number.exponent -= exponent_t'(shift);
      end
      multiplicand_q <= result;
    end

    if (control_i.valid) begin : decode
      automatic slot_t x = element_i.slot >> {control_i.nibble, 2'b00};
      automatic scale_t scale = element_i.scale;
      automatic logic is_float = 1'b1, is_signed = 1'b0, has_infinity = 1'b0, nan = 1'b0;
      automatic logic [IntegerBits-1:0] value = '0;
      automatic logic [3:0] binade = '0;
      automatic fields_t f = '0;
      automatic multiplicand_t result;

      // has_infinity: the element has the exponent of an infinity, so it is one or a NaN.
      case (control_i.data_type)
        TYPE_FP32, TYPE_TF32, TYPE_HF32: begin
          f = {x, 8'd127};
          if (control_i.data_type == TYPE_TF32) f.fraction[12:0] = '0;
          if (control_i.data_type == TYPE_HF32) f.fraction[11:0] = '0;
          has_infinity = &x[30:23];
        end
        TYPE_FP16: {f, has_infinity} = {x[15], 8'(x[14:10]), x[9:0], 13'b0, 8'd15, &x[14:10]};
        TYPE_BF16: {f, has_infinity} = {x[15], x[14:7], x[6:0], 16'b0, 8'd127, &x[14:7]};
        TYPE_E5M2: {f, has_infinity} = {x[7], 8'(x[6:2]), x[1:0], 21'b0, 8'd15, &x[6:2]};
        TYPE_E4M3: {f, nan} = {x[7], 8'(x[6:3]), x[2:0], 20'b0, 8'd7, &x[6:0]};
        TYPE_E3M2: f = {x[5], 8'(x[4:2]), x[1:0], 21'b0, 8'd3};
        TYPE_E2M3: f = {x[5], 8'(x[4:3]), x[2:0], 20'b0, 8'd1};
        TYPE_E2M1X2: f = {x[3], 8'(x[2:1]), x[0], 22'b0, 8'd1};
        TYPE_E1M2X2: f = {x[3], 8'(x[2]), x[1:0], 21'b0, 8'd1};
        TYPE_HIF8: begin
          // A prefix says how the rest divides into a sign-and-magnitude exponent and a fraction.
          // With a bias of 23, the denormals are the exponents 1 to 7.
          automatic logic below_one = 1'b0;
          automatic logic [2:0] fraction = x[2:0];
          casez (x[6:3])
            4'b11??: {below_one, binade, fraction} = {x[4], 1'b1, x[3:1], x[0], 2'b0};
            4'b10??: {below_one, binade, fraction} = {x[4], 2'b01, x[3:2], x[1:0], 1'b0};
            4'b01??: {below_one, binade} = {x[4], 3'b001, x[3]};
            4'b001?: {below_one, binade} = {x[3], 4'b0001};
            default: ;
          endcase
          f = {x[7], below_one ? 8'd23 - 8'(binade) : 8'd23 + 8'(binade), fraction, 20'b0, 8'd23};
          if (x[6:3] == '0) f.exponent = 8'(x[2:0]);
          has_infinity = x[6:0] == 7'h6f;
          if (x[6:3] == '0 || has_infinity) f.fraction = '0;
          nan = x[7:0] == 8'h80;
        end
        TYPE_S16: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[15:0]))};
        TYPE_S8: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[7:0]))};
        TYPE_S4X2: {is_float, is_signed, value} = {2'b01, IntegerBits'(signed'(x[3:0]))};
        TYPE_U16: {is_float, value} = {1'b0, IntegerBits'(x[15:0])};
        TYPE_U8: {is_float, value} = {1'b0, IntegerBits'(x[7:0])};
        default: {is_float, value} = {1'b0, IntegerBits'(x[3:0])};
      endcase

      if (is_float) begin
        result.number = '{
                nan: nan | (has_infinity & (f.fraction != '0)) | (control_i.scaled & (&scale)),
                infinite: has_infinity,
                sign: f.sign,
                exponent: exponent_t'({f.exponent | 8'(f.exponent == '0)}) - exponent_t'(f.bias)
                    + (control_i.scaled ? exponent_t'(scale) - exponent_t'(ScaleBias) : '0),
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
