// The rounder of vector and scalar operations. Rounds magnitude_i * 2^exponent_i to any type of up
// to Bits bits, in any mode, by the rules of IEEE 754: tininess is detected after rounding, the
// result of an overflow depends on the mode, and an integer out of range is invalid. Matrix
// operations have other rules; see pto_matrix_round.
//
// The magnitude need not be normalised. Its lowest bit may be a sticky bit, if that is three places
// or more below the result's last. An integer wraps correctly only from below 2^MagnitudeBits.
//
// Pipeline stage s loads when step_i[s] is high, and the outputs hold.
module pto_element_round
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
#(
    parameter int unsigned Bits = 32,
    parameter int unsigned MagnitudeBits = Bits
) (
    input logic                    clk_i,
    input logic [RoundLatency-1:0] step_i,

    input round_control_t                     control_i,
    input number_class_e                      class_i,      // a signalling NaN sets NV
    input logic                               sign_i,
    input logic           [MagnitudeBits-1:0] magnitude_i,
    input power_t                             exponent_i,
    input numeric_flags_t                     flags_i,      // those raised so far

    output logic           [Bits-1:0] result_o,
    output numeric_flags_t            flags_o
);

  // A guard bit, and one more for rounding as if the exponent had no lower bound.
  localparam int unsigned GuardBits = 2;
  localparam int unsigned WindowBits = (MagnitudeBits > Bits ? MagnitudeBits : Bits) + GuardBits;
  localparam int unsigned ShiftBits = $clog2(WindowBits + 1);

  localparam power_t Hif8MinNormal = -15;
  localparam int Hif8MinNormalCode = (Hif8Bias + int'(Hif8MinNormal)) << Hif8FractionBits;

  // The square root of two, rounded down to the precision of the widest source.
  localparam logic [Bits-1:0] RootTwo = Bits'(64'hb504_f333_f9de_6484 >> ($bits(word_t) - Bits));

  typedef logic [Bits-1:0] bits_t;
  typedef logic [Bits:0] code_t;  // rounding may carry out of an integer
  typedef logic [WindowBits-1:0] window_t;
  typedef logic [ShiftBits-1:0] shift_t;

  typedef struct packed {
    round_control_t control;
    number_class_e  number_class;
    logic           sign;
    numeric_flags_t flags;
    power_t         leading;       // the exponent of the leading one
    logic [1:0]     taper;         // fraction bits that HiF8 does not keep
    shift_t         shift;         // takes the last place to just above the guard bits
  } placed_t;

  // Normalise, and choose the last place.
  placed_t placed_q;
  window_t normal_q;

  always_ff @(posedge clk_i) begin
    if (step_i[0]) begin
      automatic element_format_t format = ElementFormats[control_i.data_type];
      automatic window_t normal = window_t'(magnitude_i) << (WindowBits - MagnitudeBits);
      automatic power_t leading = exponent_i + power_t'(MagnitudeBits - 1);
      automatic power_t place = '0, shift;
      automatic logic [1:0] taper = '0;

      for (int level = $clog2(MagnitudeBits) - 1; level >= 0; level--) begin
        automatic shift_t skip = shift_t'((normal >> (WindowBits - 2 ** level)) == '0) << level;
        normal <<= skip;
        leading -= power_t'(skip);
      end
      if (magnitude_i == '0) leading = format.min_exponent;

      if (format.coding == CODING_TAPERED) begin
        if (leading < Hif8MinNormal) taper = 2'd3;
        else if (leading < -7 || leading > 7) taper = 2'd2;
        else if (leading < -3 || leading > 3) taper = 2'd1;
      end
      if (format.is_float) begin
        place = (leading < format.min_exponent ? format.min_exponent : leading)
            - power_t'(format.fraction_bits) + power_t'(taper);
      end
      shift = power_t'(WindowBits - 1 - GuardBits) + place - leading;

      normal_q <= normal;
      placed_q <= '{
          control: control_i,
          number_class: class_i,
          sign: sign_i,
          flags: flags_i,
          leading: leading,
          taper: taper,
          shift: shift > power_t'(WindowBits) ? shift_t'(WindowBits) : shift_t'(shift)
      };
    end
  end

  // Truncate, round and encode.
  always_ff @(posedge clk_i) begin
    if (step_i[1]) begin
      automatic round_control_t control = placed_q.control;
      automatic element_format_t format = ElementFormats[control.data_type];
      automatic logic sign = placed_q.sign;
      automatic logic finite = placed_q.number_class == NUMBER_FINITE;
      automatic logic infinite = placed_q.number_class == NUMBER_INFINITE;
      automatic logic below = placed_q.leading < format.min_exponent;
      automatic power_t binade = below ? '0 : placed_q.leading - format.min_exponent;
      automatic bits_t sign_bit = bits_t'(1) << (format.bits - 1'b1);
      automatic bits_t all_ones = sign_bit | (sign_bit - 1'b1);
      automatic bits_t hidden = bits_t'(1) << format.fraction_bits;
      automatic window_t kept = normal_q >> placed_q.shift;
      automatic logic lost = (normal_q & ~('1 << placed_q.shift)) != '0;
      automatic logic inexact = lost || kept[GuardBits-1:0] != '0;
      automatic logic [1:0] odd = kept[GuardBits-:2], half = kept[1:0];
      automatic logic [1:0] sticky = {kept[0] || lost, lost};
      automatic logic [1:0] up;  // at the last place, and at the one below it
      automatic logic overflow;
      automatic code_t code;
      automatic bits_t value;
      automatic numeric_flags_t flags = '0;

      // Where HiF8 has only powers of two, the exponent is the lowest bit of the code.
      if (placed_q.taper == 2'(Hif8FractionBits) && binade[0]) odd[1] = 1'b0;
      for (int i = 0; i < 2; i++) begin
        case (control.rounding)
          ROUND_RTZ: up[i] = 1'b0;
          ROUND_RTM: up[i] = (half[i] || sticky[i]) && sign;
          ROUND_RTP: up[i] = (half[i] || sticky[i]) && !sign;
          ROUND_RNA: up[i] = half[i];
          ROUND_RTO: up[i] = (half[i] || sticky[i]) && !odd[i];
          ROUND_RHB: up[i] = half[i] && (sticky[i] || !sign);
          default:   up[i] = half[i] && (sticky[i] || odd[i]);
        endcase
      end
      code = code_t'(kept[GuardBits+:Bits]) + code_t'(up[1]);
      overflow = infinite || placed_q.leading > format.max_exponent;

      if (!format.is_float) begin : to_integer
        automatic logic  is_signed = !format.is_unsigned;
        automatic bits_t least = is_signed ? sign_bit : '0;
        automatic bits_t most = all_ones & ~least;
        automatic bits_t limit = sign ? least : most;
        automatic logic  clamp = control.saturate || (control.modular && !finite);

        overflow |= code > code_t'(limit);
        value = (sign ? -bits_t'(code) : bits_t'(code)) & all_ones;
        if (overflow && clamp) value = limit;
        if (finite && (!overflow || control.modular)) begin
          if (inexact) flags = Inexact;
        end else if (clamp && (finite || infinite)) begin
          flags = Overflow | Inexact;
        end else begin
          flags = Invalid;
          value = clamp ? '0 : is_signed ? least : most;
        end

      end else if (format.coding == CODING_POWER) begin : to_power
        // It is the logarithm that is rounded, and its range is checked first.
        automatic logic next;
        inexact = normal_q[WindowBits-2:0] != '0;
        case (control.rounding)
          ROUND_RTZ: next = placed_q.leading < 0;
          ROUND_RTM: next = 1'b0;
          ROUND_RTP: next = 1'b1;
          ROUND_RTO: next = !placed_q.leading[0];
          default:   next = normal_q[WindowBits-1-:$bits(RootTwo)] > RootTwo;
        endcase
        overflow |= inexact && placed_q.leading == format.max_exponent;
        value = all_ones;
        if (sign || !(infinite || (finite && normal_q[WindowBits-1]))) begin
          flags = Invalid;
        end else if (overflow || below) begin
          flags = (overflow ? Overflow : Underflow) | Inexact;
          if (control.saturate) value = overflow ? all_ones - 1'b1 : '0;
        end else begin
          if (inexact) flags = Inexact;
          value = bits_t'(binade[7:0]) + bits_t'(inexact && next);
        end

      end else begin : to_float
        automatic logic tapered = format.coding == CODING_TAPERED;
        automatic logic tiny = tapered ? placed_q.leading < Hif8MinNormal : below;
        automatic logic inwards = control.rounding == (sign ? ROUND_RTP : ROUND_RTM);
        automatic logic towards_zero = control.rounding inside {ROUND_RTZ, ROUND_RTO} || inwards;
        automatic logic has_infinity = tapered || format.coding == CODING_IEEE;
        automatic bits_t least_normal = hidden, largest = sign_bit - 1'b1, nan = '0;

        case (format.coding)
          CODING_IEEE: begin
            largest = largest & ~hidden;
            nan = (sign_bit - hidden) | (hidden >> 1);
          end
          CODING_ONE_NAN: {largest, nan} = {bits_t'(E4m3.largest), bits_t'(E4m3.nan)};
          CODING_TAPERED: begin
            least_normal = bits_t'(Hif8MinNormalCode);
            largest = bits_t'(Hif8LargestPlain);
            nan = bits_t'(Hif8.nan);
          end
          default: ;
        endcase

        // The leading one, and any carry out of the fraction, add to the exponent.
        value = (bits_t'(code) << placed_q.taper)
            + (bits_t'(unsigned'(binade)) << format.fraction_bits);
        overflow |= value > largest;
        if (value == least_normal && half[1] && up[0]) tiny = 1'b0;
        if (inexact) flags = tiny && format.underflows ? Underflow | Inexact : Inexact;

        // HiF8 stores its exponent as a prefix, a sign and a magnitude without its leading one.
        if (tapered) begin
          automatic logic [5:0] biased = value[Hif8FractionBits+:6];
          automatic logic negative = biased < 6'(Hif8Bias);
          automatic logic [5:0] distance = negative ? 6'(Hif8Bias) - biased : biased - 6'(Hif8Bias);
          casez (distance)
            6'b000000: value = bits_t'({4'b0001, value[2:0]});
            6'b000001: value = bits_t'({3'b001, negative, value[2:0]});
            6'b00001?: value = bits_t'({2'b01, negative, distance[0], value[2:0]});
            6'b0001??: value = bits_t'({2'b10, negative, distance[1:0], value[2:1]});
            6'b001???: value = bits_t'({2'b11, negative, distance[2:0], value[2]});
            default:   value = bits_t'(biased[2:0]);
          endcase
          largest = bits_t'(Hif8.largest);
        end

        // The code after the largest is an infinity, or else a NaN, which has no sign.
        if (!finite && !infinite) begin
          flags = placed_q.number_class == NUMBER_SIGNALLING_NAN || nan == '0 ? Invalid : '0;
          value = control.saturate ? '0 : nan;
          sign  = 1'b0;
        end else if (overflow) begin
          automatic logic stays_finite = finite && towards_zero && !control.modular;
          automatic logic clamp = control.saturate || nan == '0 || stays_finite;
          automatic logic exact = infinite && !clamp && (has_infinity || placed_q.flags[FLAG_DZ]);
          flags = exact ? '0 : Overflow | Inexact;
          value = largest + bits_t'(!clamp);
          sign &= clamp || has_infinity;
        end else if (tapered && value == '0) begin
          sign = 1'b0;
        end
        value = (sign ? value | sign_bit : value) << format.padding;
      end

      result_o <= value;
      flags_o  <= placed_q.flags | flags;
    end
  end

endmodule
