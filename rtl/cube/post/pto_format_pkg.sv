// The number formats that pto_round can produce, each as one record.
package pto_format_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;

  localparam int unsigned ElementBits = 32;
  typedef logic [ElementBits-1:0] element_t;

  // Holds the binary exponent of any product of two FP32 numbers.
  localparam int unsigned ExponentBits = 10;
  typedef logic signed [ExponentBits-1:0] exponent_t;

  localparam int unsigned Fp32FractionBits = 23;
  localparam int unsigned Fp32ExponentBits = 8;
  localparam int Fp32Bias = 127;
  typedef struct packed {
    logic                        sign;
    logic [Fp32ExponentBits-1:0] exponent;
    logic [Fp32FractionBits-1:0] fraction;
  } fp32_t;
  localparam fp32_t Fp32Nan = 32'h7fc0_0000;

  localparam numeric_flags_t Invalid = 1 << FLAG_NV;
  localparam numeric_flags_t Overflow = 1 << FLAG_OF;
  localparam numeric_flags_t Underflow = 1 << FLAG_UF;
  localparam numeric_flags_t Inexact = 1 << FLAG_NX;

  // A magnitude's code counts the format's values from zero: an integer is its own code, and a
  // float has its biased exponent above its fraction.
  typedef struct packed {
    logic       is_float;
    logic [4:0] fraction_bits;
    exponent_t  min_exponent;   // below it, values are evenly spaced down to zero
    exponent_t  max_exponent;   // above it, a value has no code
    logic       tapered;        // HiF8: fewer fraction bits as the exponent moves away from zero
    logic       strict;         // a value above the largest overflows even if it rounds down to it
    logic       signed_zero;
    logic       signed_flush;   // a value that rounds to zero keeps its sign
    element_t   sign;           // the sign bit, if any
    element_t   largest_code;
    element_t   largest;
    element_t   infinity;       // zero if there is none
    element_t   nan;            // for an integer, the result of an invalid conversion
  } format_t;

  function automatic format_t ieee_format(int unsigned exponent_bits, int unsigned fraction_bits);
    format_t format = '0;
    format.is_float = 1'b1;
    format.fraction_bits = 5'(fraction_bits);
    format.max_exponent = exponent_t'((1 << (exponent_bits - 1)) - 1);
    format.min_exponent = exponent_t'(1) - format.max_exponent;
    format.signed_zero = 1'b1;
    format.signed_flush = 1'b1;
    format.sign = 1 << (exponent_bits + fraction_bits);
    format.infinity = format.sign - (1 << fraction_bits);
    format.largest = format.infinity - 1;
    format.largest_code = format.largest;
    format.nan = format.infinity | (1 << (fraction_bits - 1));
    return format;
  endfunction

  function automatic format_t integer_format(int unsigned bits, logic is_signed);
    format_t format = '0;
    format.max_exponent = exponent_t'(ElementBits - 1);
    format.sign = is_signed ? 1 << (bits - 1) : 0;
    format.largest = is_signed ? format.sign - 1 : (1 << bits) - 1;
    format.largest_code = format.largest;
    format.nan = is_signed ? -format.sign : format.largest;
    return format;
  endfunction

  localparam format_t E4m3Format = '{
      is_float: 1'b1,
      fraction_bits: 3,
      min_exponent: -6,
      max_exponent: 8,
      tapered: 1'b0,
      strict: 1'b1,
      signed_zero: 1'b1,
      signed_flush: 1'b0,
      sign: 'h80,
      largest_code: 'h7e,
      largest: 'h7e,
      infinity: 0,
      nan: 'h7f
  };

  // HiF8's codes are those of a plain float with three fraction bits, of which the taper leaves
  // some zero. Its largest value is 2^15.
  localparam int Hif8Bias = 23;
  localparam int unsigned Hif8FractionBits = 3;
  localparam format_t Hif8Format = '{
      is_float: 1'b1,
      fraction_bits: 5'(Hif8FractionBits),
      min_exponent: exponent_t'(1 - Hif8Bias),
      max_exponent: 15,
      tapered: 1'b1,
      strict: 1'b1,
      signed_zero: 1'b0,
      signed_flush: 1'b0,
      sign: 'h80,
      largest_code: (15 + Hif8Bias) << Hif8FractionBits,
      largest: 'h6e,
      infinity: 'h6f,
      nan: 'h80
  };

  // S17, S9 and S5 hold a quantised value until its offset is added.
  typedef enum logic [3:0] {
    TARGET_FP32,
    TARGET_FP16,
    TARGET_BF16,
    TARGET_E4M3,
    TARGET_HIF8,
    TARGET_U32,
    TARGET_S32,
    TARGET_S16,
    TARGET_S17,
    TARGET_S9,
    TARGET_S5
  } format_e;

  typedef format_t [2**$bits(format_e)-1:0] formats_t;

  function automatic formats_t all_formats();
    formats_t formats = {2 ** $bits(format_e){ieee_format(Fp32ExponentBits, Fp32FractionBits)}};
    formats[TARGET_FP16] = ieee_format(5, 10);
    formats[TARGET_BF16] = ieee_format(8, 7);
    formats[TARGET_E4M3] = E4m3Format;
    formats[TARGET_HIF8] = Hif8Format;
    formats[TARGET_U32]  = integer_format(32, 1'b0);
    formats[TARGET_S32]  = integer_format(32, 1'b1);
    formats[TARGET_S16]  = integer_format(16, 1'b1);
    formats[TARGET_S17]  = integer_format(17, 1'b1);
    formats[TARGET_S9]   = integer_format(9, 1'b1);
    formats[TARGET_S5]   = integer_format(5, 1'b1);
    return formats;
  endfunction

  localparam formats_t Formats = all_formats();

  typedef struct packed {
    format_e   format;
    rounding_e rounding;  // ROUND_RNONE rounds as ROUND_RNE
    logic      saturate;
  } conversion_t;

  typedef enum logic [1:0] {
    NUMBER_FINITE,
    NUMBER_INFINITE,
    NUMBER_QUIET_NAN,
    NUMBER_SIGNALLING_NAN
  } number_class_e;

  // An integer's value is sign-extended, unless it has wrapped.
  typedef struct packed {
    logic           finite;  // the number was, before it was rounded
    numeric_flags_t flags;
    element_t       value;
  } rounded_t;

  localparam int unsigned RoundStages = 5;

endpackage
