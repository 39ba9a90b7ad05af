// A fully pipelined exponential of a float of up to 32 bits, rounded to nearest in the same type.
//
//   unpack -> t = x log2(e) -> fixed point -> nearest knot -> slope -> value -> round
//
// 2^t is a power of two times a second-order Taylor series about the nearest knot (table point) to
// t's fraction. docs/maintainers/special.md has the error budget. Instances share one compiled
// body in Verilator, provided that there is no function call, assertion or `unique` here.
module pto_exp
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
  import pto_sfu_pkg::*;
  import pto_sfu_table_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic       valid_i,
    input data_type_e data_type_i,
    input element_t   a_i,

    // After ExpLatency cycles, and held until the next.
    output logic           valid_o,
    output element_t       result_o,
    output numeric_flags_t flags_o
);

  // From 2^ArgumentBits on, every result is out of range, and t stays at its largest.
  localparam int ArgumentBits = 7;
  localparam int unsigned Precision = Fp32FractionBits + 1;
  localparam int unsigned ProductBits = Precision + $bits(log2e_t);
  localparam int unsigned ProductPoint = Fp32FractionBits + Log2ePoint;
  localparam int unsigned MagnitudeBits = ArgumentBits + 1 + ValuePoint;

  // t splits into a binade (its integer part), a knot, and a distance from that knot. Rounding to a
  // knot may carry into the binade.
  localparam int unsigned BinadeBits = ArgumentBits + 3;
  localparam int unsigned DistanceBits = ValuePoint - KnotBits;
  localparam int unsigned DistancePoint = 21;  // fraction bits of the distance in curve * distance

  typedef logic [ProductBits-1:0] product_t;
  typedef logic [MagnitudeBits-1:0] magnitude_t;
  typedef logic signed [BinadeBits+ValuePoint-1:0] fixed_t;
  typedef logic signed [BinadeBits-1:0] binade_t;
  typedef logic signed [DistanceBits-1:0] distance_t;
  typedef logic signed [CurvePoint+DistancePoint-KnotBits-1:0] bend_t;
  typedef logic signed [SlopePoint+1+DistanceBits:0] rise_t;
  typedef logic [SlopePoint:0] slope_t;
  typedef logic [ValuePoint:0] value_t;

  typedef struct packed {
    data_type_e    data_type;
    number_class_e number_class;
    logic          exact;         // e^0
    logic          gives_zero;    // e^-infinity
    binade_t       binade;
  } stage_t;

  // Bit s is high while stage s has an input.
  logic [ExpLatency:1] valid_q;

  always_ff @(posedge clk_i) valid_q <= rst_ni ? {valid_q[ExpLatency-1:1], valid_i} : '0;

  assign valid_o = valid_q[ExpLatency];

  // Unpack.
  unpacked_t  x;
  element_t   significand;
  data_type_e data_type_q;

  pto_element_unpack #(
      .Bits(ElementBits)
  ) u_unpack (
      .clk_i,
      .enable_i     (valid_i),
      .data_type_i,
      .element_i    (a_i),
      .number_o     (x),
      .significand_o(significand)
  );

  always_ff @(posedge clk_i) if (valid_i) data_type_q <= data_type_i;

  // Change to base two.
  stage_t multiplied_q;
  product_t product_q;
  logic [$clog2(ProductBits):0] shift_q;
  logic negative_q, out_of_range_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[1]) begin
      automatic power_t shift = power_t'(ProductPoint - ValuePoint) - x.exponent;
      automatic logic   gives_zero = x.number_class == NUMBER_INFINITE && x.sign;
      multiplied_q <= '{
          data_type: data_type_q,
          number_class: gives_zero ? NUMBER_FINITE : x.number_class,
          exact: x.zero,
          gives_zero: gives_zero,
          binade: '0
      };
      product_q <= product_t'(significand[ElementBits-1-:Precision]) * product_t'(Log2e);
      shift_q <= shift > power_t'(ProductBits) ? '1 : $bits(shift_q)'(shift);
      negative_q <= x.sign;
      out_of_range_q <= x.exponent >= power_t'(ArgumentBits) && !x.zero;
    end
  end

  // Go to fixed point, and find the nearest knot.
  stage_t fixed_q;
  logic [KnotBits-1:0] knot_q;
  distance_t fixed_distance_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[2]) begin
      automatic magnitude_t magnitude = out_of_range_q ? '1 : magnitude_t'(product_q >> shift_q);
      automatic fixed_t t = negative_q ? -fixed_t'(magnitude) : fixed_t'(magnitude);
      automatic fixed_t nearest = t + (fixed_t'(1) << (DistanceBits - 1));
      automatic stage_t stage = multiplied_q;
      stage.binade = nearest[ValuePoint+:BinadeBits];
      knot_q <= nearest[DistanceBits+:KnotBits];
      fixed_q <= stage;
      fixed_distance_q <= distance_t'(t);
    end
  end

  // Look the knot up.
  stage_t found_q;
  knot_t terms_q;
  distance_t found_distance_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[3]) begin
      found_q <= fixed_q;
      terms_q <= Knots[knot_q];
      found_distance_q <= fixed_distance_q;
    end
  end

  // The slope of the chord: slope + curve * distance.
  stage_t sloped_q;
  value_t base_q;
  slope_t chord_q;
  distance_t sloped_distance_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[4]) begin
      automatic distance_t coarse = found_distance_q >>> (ValuePoint - DistancePoint);
      automatic bend_t bend = bend_t'(terms_q.curve) * bend_t'(coarse);
      automatic bend_t change = bend >>> (CurvePoint + DistancePoint - SlopePoint);
      sloped_q <= found_q;
      base_q <= terms_q.value;
      chord_q <= terms_q.slope + slope_t'(change);
      sloped_distance_q <= found_distance_q;
    end
  end

  // The knot's value + chord * distance. Every result but e^0 is inexact, and gets a sticky bit.
  stage_t valued_q;
  value_t value_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[5]) begin
      automatic rise_t  rise = rise_t'(chord_q) * rise_t'(sloped_distance_q);
      automatic value_t value = base_q + value_t'(rise >>> SlopePoint);
      valued_q <= sloped_q;
      value_q  <= sloped_q.gives_zero ? '0 : value | value_t'(!sloped_q.exact);
    end
  end

  round_control_t control;

  assign control = '{data_type: valued_q.data_type, rounding: ROUND_RNE, default: '0};

  pto_element_round #(
      .Bits         (ElementBits),
      .MagnitudeBits($bits(value_t))
  ) u_round (
      .clk_i,
      .step_i     (valid_q[UnpackLatency+ExpStages+:RoundLatency]),
      .control_i  (control),
      .class_i    (valued_q.number_class),
      .sign_i     (1'b0),
      .magnitude_i(value_q),
      .exponent_i (power_t'(valued_q.binade) - power_t'(ValuePoint)),
      .flags_i    ('0),
      .result_o,
      .flags_o
  );

endmodule
