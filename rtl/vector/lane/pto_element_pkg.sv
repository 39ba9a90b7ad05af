// What the element-wise lanes are asked to do, and the format of every element type.
package pto_element_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;

  // Cycles from an enabled input to its output.
  localparam int unsigned UnpackLatency = 1;
  localparam int unsigned RoundLatency = 2;
  localparam int unsigned LaneLatency = UnpackLatency + 2 + RoundLatency;

  typedef struct packed {
    vector_function_e vector_function;
    data_type_e       source;
    data_type_e       destination;  // differs only in conversions and a widening floating SUB
    rounding_e        rounding;     // ROUND_RNONE is the function's default
    logic             saturate;
    comparison_e      comparison;
  } lane_operation_t;

  // Holds the binary exponent of any bit of a product of two FP64 numbers, and the difference of
  // two such exponents.
  typedef logic signed [13:0] power_t;

  // An element without its significand.
  typedef struct packed {
    pto_format_pkg::number_class_e number_class;
    logic                          zero;
    logic                          sign;      // clear for a NaN
    power_t                        exponent;  // of the leading one
  } unpacked_t;

  typedef struct packed {
    data_type_e data_type;
    rounding_e  rounding;   // ROUND_RNONE rounds as ROUND_RNE
    logic       saturate;
    // The range rules of TQUANT, TDEQUANT and conversions between integers, in place of those of
    // IEEE 754: an integer wraps or clamps without a flag, and a float overflows to an infinity in
    // every rounding mode.
    logic       modular;
  } round_control_t;

  /////////////
  // Formats //
  /////////////

  typedef enum logic [2:0] {
    FAMILY_UNSIGNED,
    FAMILY_SIGNED,
    FAMILY_IEEE,      // the highest exponent holds the infinities and NaNs
    FAMILY_ONE_NAN,   // E4M3: the highest code is a NaN
    FAMILY_FINITE,
    FAMILY_TAPERED,   // HiF8, described as the plain float that holds all its values
    FAMILY_POWER      // E8M0
  } family_e;

  typedef logic [$clog2($bits(word_t)+1)-1:0] bit_count_t;

  typedef struct packed {
    logic [2:0] unused;         // a record of 64 bits is quick for a simulator to look up
    family_e    family;
    bit_count_t size;           // the bits that an element occupies
    bit_count_t bits;           // of which these hold its value,
    bit_count_t padding;        // above these reserved ones
    bit_count_t fraction_bits;
    power_t     min_exponent;   // below it, values are evenly spaced down to zero
    power_t     max_exponent;
    logic       is_float;
    logic       underflows;     // the ISA gives the 4-bit floats no subnormals, and so no UF
  } element_format_t;

  function automatic element_format_t float_format(family_e family, int exponent_bits,
                                                   int fraction_bits, int bias, int padding);
    int bits = 1 + exponent_bits + fraction_bits;
    return '{
        unused: '0,
        family: family,
        size: bit_count_t'(1 << $clog2(bits + padding)),
        bits: bit_count_t'(bits),
        padding: bit_count_t'(padding),
        fraction_bits: bit_count_t'(fraction_bits),
        min_exponent: power_t'(1 - bias),
        max_exponent: power_t'(2 ** exponent_bits - (family == FAMILY_IEEE ? 2 : 1) - bias),
        is_float: 1'b1,
        underflows: bits > 4
    };
  endfunction

  function automatic element_format_t element_format(data_type_e data_type);
    data_type_info_t info = data_type_info(data_type);
    element_format_t format = '0;
    format.size = bit_count_t'(1) << info.bits_log2;
    format.bits = format.size;
    case (data_type)
      TYPE_FP64:                return float_format(FAMILY_IEEE, 11, 52, 1023, 0);
      TYPE_FP32:                return float_format(FAMILY_IEEE, 8, 23, 127, 0);
      TYPE_TF32:                return float_format(FAMILY_IEEE, 8, 10, 127, 13);
      TYPE_HF32:                return float_format(FAMILY_IEEE, 8, 11, 127, 12);
      TYPE_FP16:                return float_format(FAMILY_IEEE, 5, 10, 15, 0);
      TYPE_BF16:                return float_format(FAMILY_IEEE, 8, 7, 127, 0);
      TYPE_E5M2:                return float_format(FAMILY_IEEE, 5, 2, 15, 0);
      TYPE_E4M3:                return float_format(FAMILY_ONE_NAN, 4, 3, 7, 0);
      TYPE_E3M2:                return float_format(FAMILY_FINITE, 3, 2, 3, 0);
      TYPE_E2M3:                return float_format(FAMILY_FINITE, 2, 3, 1, 0);
      TYPE_E2M1X2:              return float_format(FAMILY_FINITE, 2, 1, 1, 0);
      TYPE_E1M2X2, TYPE_HIF4X2: return float_format(FAMILY_FINITE, 1, 2, 1, 0);
      TYPE_HIF8: begin
        format = float_format(FAMILY_TAPERED, 4, pto_format_pkg::Hif8FractionBits,
                              pto_format_pkg::Hif8Bias, 0);
        format.max_exponent = power_t'(pto_format_pkg::Hif8Format.max_exponent);
      end
      TYPE_E8M0: begin
        format.family = FAMILY_POWER;
        format.is_float = 1'b1;
        format.max_exponent = power_t'(pto_format_pkg::Fp32Bias);
        format.min_exponent = -format.max_exponent;
      end
      default: begin
        format.family = info.kind == KIND_SIGNED ? FAMILY_SIGNED : FAMILY_UNSIGNED;
        format.max_exponent = power_t'(format.bits) - power_t'(1);
      end
    endcase
    return format;
  endfunction

  typedef element_format_t [2**$bits(data_type_e)-1:0] element_formats_t;

  function automatic element_formats_t all_element_formats();
    element_formats_t formats;
    for (int i = 0; i < 2 ** $bits(data_type_e); i++) formats[i] = element_format(data_type_e'(i));
    return formats;
  endfunction

  // A table, because lanes share a compiled body in Verilator only if they call no function.
  localparam element_formats_t ElementFormats = all_element_formats();

  // The number 1, in any type but HiF8 and E8M0, which have no arithmetic.
  function automatic word_t one_of(data_type_e data_type);
    element_format_t format = ElementFormats[data_type];
    power_t bias = power_t'(1) - format.min_exponent;
    return word_t'(unsigned'(bias)) << format.fraction_bits << format.padding;
  endfunction

endpackage
