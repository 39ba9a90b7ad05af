// Decodes an element of any type of up to Bits bits into its class, sign, exponent and normalised
// significand, whose leading one is the top bit. Reserved bits, and bits above the element, are
// ignored.
//
// The outputs are registers that load when enable_i is high.
module pto_element_unpack
  import pto_isa_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
#(
    parameter int unsigned Bits = 32
) (
    input logic clk_i,
    input logic enable_i,

    input data_type_e            data_type_i,
    input logic       [Bits-1:0] element_i,

    output unpacked_t            number_o,
    output logic      [Bits-1:0] significand_o
);

  typedef logic [Bits-1:0] bits_t;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      automatic element_format_t format = ElementFormats[data_type_i];
      automatic bits_t sign_bit = bits_t'(1) << (format.bits - 1'b1);
      automatic bits_t hidden = bits_t'(1) << format.fraction_bits;
      automatic bits_t code = (element_i >> format.padding) & (sign_bit | (sign_bit - 1'b1));
      automatic bits_t magnitude = code & ~sign_bit;
      automatic logic sign = (code & sign_bit) != '0;
      automatic number_class_e number_class = NUMBER_FINITE;
      automatic power_t exponent = '0;  // of the magnitude's lowest bit, until it is normalised

      case (format.coding)
        CODING_INTEGER: begin
          if (format.is_unsigned) magnitude = code;
          else if (sign) magnitude = sign_bit - magnitude;
          sign &= !format.is_unsigned;
        end
        CODING_POWER: begin
          if (code[7:0] == 8'(E8m0.nan)) number_class = NUMBER_QUIET_NAN;
          sign = 1'b0;
          magnitude = bits_t'(1);
          exponent = power_t'(code[7:0]) + format.min_exponent;
        end
        // A prefix says how many bits the exponent has: a sign, and a magnitude without its
        // leading one. The fraction has the rest.
        CODING_TAPERED: begin
          automatic logic [2:0] fraction = code[2:0];
          automatic logic negative = code[4];
          casez (code[6:3])
            4'b11??: {exponent, fraction} = {power_t'({1'b1, code[3:1]}), code[0], 2'b0};
            4'b10??: {exponent, fraction} = {power_t'({1'b1, code[3:2]}), code[1:0], 1'b0};
            4'b01??: exponent = power_t'({1'b1, code[3]});
            4'b001?: {negative, exponent} = {code[3], power_t'(1)};
            4'b0001: ;
            default: {exponent, fraction} = {power_t'(code[2:0]) - power_t'(Hif8Bias), 3'b0};
          endcase
          if (magnitude == bits_t'(Hif8.infinity)) number_class = NUMBER_INFINITE;
          if (code == bits_t'(Hif8.nan)) number_class = NUMBER_QUIET_NAN;
          if (magnitude != '0) magnitude = bits_t'({1'b1, fraction});
          exponent = (negative ? -exponent : exponent) - power_t'(Hif8FractionBits);
        end
        default: begin
          automatic bits_t fraction = magnitude & (hidden - 1'b1);
          if (format.coding == CODING_IEEE && magnitude >= sign_bit - hidden) begin
            if (fraction == '0) number_class = NUMBER_INFINITE;
            else if ((fraction & (hidden >> 1)) != '0) number_class = NUMBER_QUIET_NAN;
            else number_class = NUMBER_SIGNALLING_NAN;
          end
          if (format.coding == CODING_ONE_NAN && code[6:0] == '1) number_class = NUMBER_QUIET_NAN;
          exponent = format.min_exponent - power_t'(format.fraction_bits);
          if (magnitude != fraction) begin
            exponent += power_t'(magnitude >> format.fraction_bits) - power_t'(1);
            magnitude = hidden | fraction;
          end
        end
      endcase

      exponent += power_t'(Bits - 1);
      for (int level = $clog2(Bits) - 1; level >= 0; level--) begin
        automatic power_t skip = power_t'((magnitude >> (Bits - 2 ** level)) == '0) << level;
        magnitude <<= skip[$clog2(Bits)-1:0];
        exponent -= skip;
      end

      number_o <= '{
          number_class: number_class,
          zero: number_class == NUMBER_FINITE && !magnitude[Bits-1],
          sign: sign && (number_class == NUMBER_FINITE || number_class == NUMBER_INFINITE),
          exponent: exponent
      };
      significand_o <= magnitude;
    end
  end

endmodule
