// One multiply-add lane of the array: a fused multiply-add into FP32, rounded to nearest even, or a
// wrapping integer one.
//
// The exact product is registered outside the accumulation loop. The loop is the adder alone, with
// LoopDepth stages, so it interleaves that many running sums. Two stages have registers after the
// addition and after the rounding; each `if (Deep)` adds one of the six more that make eight.
//
// In Verilator all lanes share one compiled body, provided that this file has no function call, no
// assertion and no `unique`. That body is fast provided that no value is wider than 64 bits, and
// that each variable gets a first value outside every `if`: any other is kept in the lane's memory.
module pto_cube_lane
  import pto_config_pkg::*;
  import pto_arith_pkg::*;
  import pto_matrix_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,

    input lane_control_t control_i,
    input multiplicand_t a_i,
    input multiplicand_t b_i,
    input sum_t          addend_i,

    output sum_t sum_o
);

  // The adder's window is a carry, the product, a guard bit and a sticky bit. One guard bit is
  // enough: an operand that moves two places or more can cancel only one leading bit.
  localparam int unsigned ProductBits = 2 * SignificandBits;
  localparam int unsigned LowBits = 2;
  localparam int unsigned WindowBits = 1 + ProductBits + LowBits;
  localparam int unsigned ShiftBits = $clog2(WindowBits);
  localparam int unsigned DroppedBits = WindowBits - SignificandBits;
  localparam int unsigned ExponentBits = $bits(input_exponent_t);
  localparam bit Deep = LoopDepth == 8;

  typedef logic [WindowBits-1:0] window_t;
  typedef logic [ShiftBits-1:0] shift_t;
  typedef logic signed [ExponentBits+1:0] wide_exponent_t;
  typedef logic [ExponentBits-1:0] biased_t;

  typedef struct packed {
    logic                   is_integer;
    logic                   nan;
    logic infinite;
    logic                   sign;
    wide_exponent_t         exponent;     // biased, of the significand's top bit
    logic [ProductBits-1:0] significand;
  } product_t;

  // What passes through the adder beside the window. Integers, infinities and NaNs are resolved in
  // the first stage, and then bypass the rest in `value`.
  typedef struct packed {
    logic    bypass;
    sum_t    value;
    logic    subtract;
    logic    sign;
    biased_t exponent;  // of the bit below the carry, and so at least 1 until it is normalised
  } sideband_t;

  product_t product_q;
  sideband_t ordered_q, aligned_q, totalled_q, added_q, probed_q, counted_q, normalised_q;
  window_t ordered_larger_q, ordered_smaller_q, aligned_larger_q, aligned_smaller_q;
  window_t magnitude_q, probed_magnitude_q, probe_q, counted_magnitude_q, normal_q;
  logic [WindowBits:0] total_q;
  shift_t ordered_shift_q, probed_shift_q, counted_shift_q;
  sum_t sum_q;

  assign sum_o = sum_q;

  always_ff @(posedge clk_i) begin : loop
    automatic sum_t addend = '0, rounded = '0;
    automatic logic addend_top = '0, addend_infinite = '0, addend_nan = '0;
    automatic logic product_leads = '0, negative = '0, round_up = '0;
    automatic wide_exponent_t addend_exponent = '0, distance = '0;
    automatic window_t addend_window = '0, product_window = '0, larger = '0, smaller = '0;
    automatic window_t magnitude = '0, probe = '0, normal = '0;
    automatic shift_t shift = '0, skip = '0;
    automatic logic [WindowBits:0] total = '0;
    automatic logic [ExponentBits+Fp32FractionBits-1:0] encoded = '0;
    automatic sideband_t side = '0, added = '0;

    if (control_i.add) begin
      // Order by exponent. A subnormal addend is not normalised, which bounds the window's exponent
      // from below: no result ever has to shift right.
      addend = control_i.start ? addend_i : sum_q;
      addend_top = addend.exponent != '0;
      addend_exponent = wide_exponent_t'({addend.exponent[7:1], addend.exponent[0] | !addend_top});
      addend_window = window_t'({addend_top, addend.fraction}) << (SignificandBits + LowBits);
      product_window = window_t'(product_q.significand) << LowBits;
      distance = addend_exponent - product_q.exponent;
      product_leads = distance < 0;
      distance = product_leads ? -distance : distance;
      shift = (distance >> ShiftBits) != '0 ? '1 : shift_t'(distance);
      larger = product_leads ? product_window : addend_window;
      smaller = product_leads ? addend_window : product_window;

      side = '{
          bypass: 1'b0,
          value: Fp32Infinity,
          subtract: addend.sign ^ product_q.sign,
          sign: product_leads ? product_q.sign : addend.sign,
          exponent: biased_t'(product_leads ? product_q.exponent : addend_exponent)
      };
      if (product_q.is_integer) begin
        side.bypass = 1'b1;
        side.value = addend + (ElementBits'(product_q.significand) ^ {ElementBits{product_q.sign}})
            + ElementBits'(product_q.sign);
      end else if (product_q.nan || product_q.infinite || addend.exponent == '1) begin
        addend_infinite = addend.exponent == '1 && addend.fraction == '0;
        addend_nan = addend.exponent == '1 && addend.fraction != '0;
        side.bypass = 1'b1;
        side.value.sign = addend_infinite ? addend.sign : product_q.sign;
        if (product_q.nan || addend_nan || (product_q.infinite && addend_infinite && side.subtract))
          side.value = Fp32Nan;
      end
      if (Deep) begin
        {ordered_q, ordered_shift_q} <= {side, shift};
        {ordered_larger_q, ordered_smaller_q} <= {larger, smaller};
        {side, shift} = {ordered_q, ordered_shift_q};
        {larger, smaller} = {ordered_larger_q, ordered_smaller_q};
      end

      // Align. A deep lane complements what is to be subtracted ahead of its register.
      smaller = (smaller >> shift) | window_t'((smaller & ~('1 << shift)) != '0);
      if (Deep) begin
        smaller ^= {WindowBits{side.subtract}};
        {aligned_q, aligned_larger_q, aligned_smaller_q} <= {side, larger, smaller};
        {side, larger, smaller} = {aligned_q, aligned_larger_q, aligned_smaller_q};
      end

      // Add. Exact cancellation gives +0.
      total = {1'b0, larger} + (Deep ? {side.subtract, smaller}
          : {1'b0, smaller} ^ {(WindowBits + 1) {side.subtract}})
          + (WindowBits + 1)'(side.subtract);
      if (Deep) begin
        {totalled_q, total_q} <= {side, total};
        {side, total} = {totalled_q, total_q};
      end
      negative = total[WindowBits];
      side.sign = (side.sign ^ negative) & !(side.subtract & (total == '0));
      added = side;
      side = added_q;
      magnitude = magnitude_q;
      added_q <= added;
      // The first form needs no multiplexer, and the second is quicker to simulate.
      magnitude_q <= Deep ? (window_t'(total) ^ {WindowBits{negative}}) + window_t'(negative) :
                     negative ? -window_t'(total) : window_t'(total);

      // Count the leading zeros. A marker bit stops the count where the result turns subnormal.
      probe = magnitude;
      if (side.exponent >> ShiftBits == '0)
        probe |= window_t'(1) << (WindowBits - 1) >> shift_t'(side.exponent);
      shift = '0;
      for (int level = ShiftBits - 1; level >= 0; level--) begin
        skip = shift_t'((probe >> (WindowBits - 2 ** level)) == '0) << level;
        probe <<= skip;
        shift |= skip;
        if (Deep && level == ShiftBits - 2) begin
          {probed_q, probed_magnitude_q, probed_shift_q} <= {side, magnitude, shift};
          {side, magnitude, shift} = {probed_q, probed_magnitude_q, probed_shift_q};
          probe_q <= probe;
          probe = probe_q;
        end
      end
      if (Deep) begin
        {counted_q, counted_magnitude_q, counted_shift_q} <= {side, magnitude, shift};
        {side, magnitude, shift} = {counted_q, counted_magnitude_q, counted_shift_q};
      end

      // Normalise.
      normal = magnitude << shift;
      side.exponent -= biased_t'(shift);
      if (Deep) begin
        {normalised_q, normal_q} <= {side, normal};
        {side, normal} = {normalised_q, normal_q};
      end

      // Round. The leading bit, and then any carry out of the fraction, add to the exponent.
      round_up = normal[DroppedBits-1] & (normal[DroppedBits] | (normal[DroppedBits-2:0] != '0));
      side.exponent = normal[WindowBits-1] ? side.exponent + 1'b1 : '0;
      encoded = {side.exponent, normal[DroppedBits+:Fp32FractionBits]} + $bits(encoded)'(round_up);
      rounded = encoded[Fp32FractionBits+:ExponentBits] >= biased_t'(Fp32Infinity.exponent)
          ? Fp32Infinity : encoded;
      rounded.sign = side.sign;
      sum_q <= side.bypass ? side.value : rounded;
    end
  end

  always_ff @(posedge clk_i) begin : multiplier
    automatic number_t a = a_i.number, b = b_i.number;
    automatic logic nonzero = a.significand[Fp32FractionBits] & b.significand[Fp32FractionBits];
    automatic logic infinite = a.infinite | b.infinite;
    automatic logic signed [2*QuadBits+1:0] quad = '0;
    automatic wide_exponent_t exponent = '0;

    if (control_i.multiply) begin
      if (ByteTerms == QuadTerms && control_i.arithmetic == ARITHMETIC_QUAD) begin
        for (int i = 0; i < QuadTerms; i++) quad += signed'(a_i.quad[i]) * signed'(b_i.quad[i]);
        product_q <= '{is_integer: 1'b1, significand: ProductBits'(quad), default: '0};
      end else begin
        exponent = wide_exponent_t'(a.exponent) + wide_exponent_t'(b.exponent);
        // A zero gets an exponent below every addend's, so that it is never the larger.
        product_q <= '{
            is_integer: control_i.arithmetic != ARITHMETIC_FLOAT,
            nan: a.nan | b.nan | (infinite & !nonzero),
            infinite : infinite,
            sign: a.sign ^ b.sign,
            exponent: nonzero ? exponent + wide_exponent_t'(Fp32Bias + 1) : '0,
            significand: ProductBits'(a.significand) * ProductBits'(b.significand)
        };
      end
    end
  end

endmodule
