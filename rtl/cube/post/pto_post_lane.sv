// The datapath from one sum to an element of D: add the bias, multiply exactly by the scale or the
// slope, round once, and add the offset. Every PreQuant and ReLU mode is a choice of those two
// multipliers and of the format; a shift is a multiplication by a power of two that rounds down.
//
// Pipeline stage s loads when step_i[s] is high, and each input is sampled by the first stage that
// needs it. No function is called here, so that Verilator can share one compiled body.
module pto_post_lane
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_matrix_pkg::*;
  import pto_post_pkg::*;
(
    input logic                  clk_i,
    input logic [LaneStages-1:0] step_i,

    // Into stage 0
    input element_t sum_i,
    input element_t bias_i,
    input logic     float_bias_i,

    // Into stage BiasStages
    output element_t biased_o,
    input  scaling_t scaling_i,

    // Into the last stage
    input finish_t finish_i,

    output element_t       value_o,
    output numeric_flags_t flags_o
);

  fp32_t biased;
  assign biased_o = biased;

  pto_post_bias u_bias (
      .clk_i,
      .step_i  (step_i[0+:BiasStages]),
      .float_i (float_bias_i),
      .sum_i,
      .bias_i,
      .biased_o(biased)
  );

  typedef struct packed {
    conversion_t   conversion;
    number_class_e number_class;
    logic          sign;
    exponent_t     exponent;
  } stage_t;

  // Unpack the sum and its multiplier.
  stage_t factors_q;
  element_t magnitude_q;
  logic [Fp19FractionBits:0] multiplier_q;

  always_ff @(posedge clk_i) begin
    if (step_i[BiasStages]) begin
      automatic logic   negative = biased.sign && scaling_i.sum_kind != KIND_UNSIGNED;
      automatic fp19_t  multiplier = negative ? scaling_i.negative : scaling_i.positive;
      // A legal multiplier is normal or zero. Zero makes +0 of any negative sum, even of infinity.
      automatic logic   zero_multiplier = multiplier.exponent == '0;
      automatic stage_t stage;
      stage = '{
          conversion: scaling_i.conversion,
          number_class: NUMBER_FINITE,
          sign: negative && !zero_multiplier,
          exponent: exponent_t'(multiplier.exponent) - exponent_t'(Fp32Bias + Fp19FractionBits)
      };
      if (scaling_i.sum_kind == KIND_FLOAT) begin
        automatic logic normal = biased.exponent != '0;
        automatic exponent_t exponent = normal ? exponent_t'(biased.exponent) : exponent_t'(1);
        stage.exponent += exponent - exponent_t'(Fp32Bias + Fp32FractionBits);
        if (&biased.exponent) begin
          if (biased.fraction[Fp32FractionBits-1]) stage.number_class = NUMBER_QUIET_NAN;
          else if (biased.fraction != '0) stage.number_class = NUMBER_SIGNALLING_NAN;
          else if (!(negative && zero_multiplier)) stage.number_class = NUMBER_INFINITE;
        end
        magnitude_q <= element_t'({normal, biased.fraction});
      end else begin
        magnitude_q <= negative ? -biased : biased;
      end
      factors_q <= stage;
      multiplier_q <= {!zero_multiplier, multiplier.fraction};
    end
  end

  // Multiply.
  stage_t product_q;
  logic [ProductBits-1:0] product_magnitude_q;

  always_ff @(posedge clk_i) begin
    if (step_i[BiasStages+1]) begin
      product_q <= factors_q;
      product_magnitude_q <= magnitude_q * multiplier_q;
    end
  end

  rounded_t rounded;

  pto_matrix_round #(
      .MagnitudeBits(ProductBits)
  ) u_round (
      .clk_i,
      .step_i      (step_i[BiasStages+ScaleStages+:RoundStages]),
      .conversion_i(product_q.conversion),
      .class_i     (product_q.number_class),
      .sign_i      (product_q.sign),
      .magnitude_i (product_magnitude_q),
      .exponent_i  (product_q.exponent),
      .rounded_o   (rounded)
  );

  // Add the offset to a value that has been saturated to one bit more than D's type has. A NaN or
  // an infinity takes no offset, and is invalid unless the job saturates.
  typedef logic signed [MaxOffsetBits:0] total_t;

  always_ff @(posedge clk_i) begin
    if (step_i[LaneStages-1]) begin
      automatic element_t value = rounded.value;
      automatic numeric_flags_t flags = rounded.flags;
      if (finish_i.offsets) begin
        automatic total_t offset = rounded.finite ? total_t'(finish_i.offset) : '0;
        automatic total_t total = total_t'(value) + offset;
        automatic total_t largest = total_t'(finish_i.largest);
        automatic logic   negative = total < 0;
        if (!rounded.finite && !finish_i.saturate) begin
          total = ~largest;
          flags = Invalid;
        end else if (((negative ? ~total : total) & ~largest) != '0) begin
          if (finish_i.saturate) total = negative ? ~largest : largest;
          flags = Overflow | Inexact;
        end
        value[MaxOffsetBits:0] = total;
      end
      // The bits that a shift drops do not make it inexact.
      if (finish_i.shifted) flags[FLAG_NX] = flags[FLAG_OF];
      value_o <= value;
      flags_o <= flags;
    end
  end

endmodule
