// Adds the bias to one sum: in FP32, rounded to nearest even, if float_i is set, and otherwise as
// wrapping integers. It sets no flags.
//
// Pipeline stage s loads when step_i[s] is high.
module pto_post_bias
  import pto_config_pkg::*;
  import pto_arith_pkg::*;
  import pto_matrix_pkg::*;
  import pto_post_pkg::*;
(
    input logic                  clk_i,
    input logic [BiasStages-1:0] step_i,

    input logic  float_i,
    input fp32_t sum_i,
    input fp32_t bias_i,

    output fp32_t biased_o
);

  // A carry, the significand, and a guard, a round and a sticky bit.
  localparam int unsigned LowBits = 3;
  localparam int unsigned TotalBits = 1 + SignificandBits + LowBits;
  localparam int unsigned ShiftBits = $clog2(TotalBits);

  typedef logic [TotalBits-1:0] total_t;
  typedef logic [ShiftBits-1:0] shift_t;
  typedef logic [Fp32ExponentBits-1:0] biased_exponent_t;

  typedef struct packed {
    logic  bypass;    // word is the result; until then it is the larger operand
    logic  subtract;
    fp32_t word;
  } partial_t;

  // Order the operands by magnitude, which puts any NaN or infinity first.
  partial_t ordered_q;
  fp32_t smaller_q;

  always_ff @(posedge clk_i) begin
    if (step_i[0]) begin
      automatic logic swap = sum_i[ElementBits-2:0] < bias_i[ElementBits-2:0];
      automatic fp32_t larger = swap ? bias_i : sum_i;
      automatic logic subtract = sum_i.sign != bias_i.sign;
      automatic logic both_special = &sum_i.exponent && &bias_i.exponent;
      automatic logic nan = &larger.exponent && (larger.fraction != '0 || both_special && subtract);
      ordered_q <= '{
          bypass: !float_i || &larger.exponent,
          subtract: subtract,
          word: !float_i ? sum_i + bias_i : nan ? Fp32Nan : larger
      };
      smaller_q <= swap ? sum_i : bias_i;
    end
  end

  // Align and add. A subnormal has the exponent of the least normal.
  partial_t added_q;
  total_t   total_q;

  always_ff @(posedge clk_i) begin
    if (step_i[1]) begin
      automatic partial_t partial = ordered_q;
      automatic logic larger_normal = partial.word.exponent != '0;
      automatic logic smaller_normal = smaller_q.exponent != '0;
      automatic biased_exponent_t exponent = larger_normal ? partial.word.exponent : 1;
      automatic biased_exponent_t distance = exponent - (smaller_normal ? smaller_q.exponent : 1);
      automatic shift_t shift = distance >> ShiftBits != '0 ? '1 : shift_t'(distance);
      automatic total_t larger = total_t'({larger_normal, partial.word.fraction, LowBits'(0)});
      automatic total_t smaller = total_t'({smaller_normal, smaller_q.fraction, LowBits'(0)});
      automatic logic sticky = (smaller & ~(~total_t'(0) << shift)) != '0;
      automatic total_t aligned = smaller >> shift | total_t'(sticky);
      if (!partial.bypass) partial.word.exponent = exponent;
      added_q <= partial;
      total_q <= larger + (partial.subtract ? ~aligned : aligned) + total_t'(partial.subtract);
    end
  end

  // Normalise. A marker bit stops the count of leading zeros where the exponent runs out.
  // With CutPaths the count is a stage of its own.
  localparam int unsigned NormalStage = BiasStages - 2;

  partial_t counted_q, normal_q;
  total_t counted_total_q, normal_total_q;
  shift_t zeros_q;

  always_ff @(posedge clk_i) begin
    if (step_i[2] || step_i[NormalStage]) begin
      automatic partial_t partial = added_q;
      automatic total_t   total = total_q;
      automatic total_t   rest = total | (total_t'(1) << TotalBits - 1) >> partial.word.exponent;
      automatic shift_t   zeros = '0;
      for (int level = ShiftBits - 1; level >= 0; level--) begin
        zeros[level] = rest >> TotalBits - 2 ** level == '0;
        rest = (zeros[level] ? rest << 2 ** level : rest) & ~(~total_t'(0) >> 2 ** level);
      end
      if (CutPaths) begin
        if (step_i[2]) {counted_q, counted_total_q, zeros_q} <= {partial, total, zeros};
        {partial, total, zeros} = {counted_q, counted_total_q, zeros_q};
      end
      if (!partial.bypass) begin
        partial.word.exponent -= biased_exponent_t'(zeros);
        if (total == '0) partial.word.exponent = '0;
        if (total == '0 && partial.subtract) partial.word.sign = 1'b0;
      end
      if (step_i[NormalStage]) {normal_q, normal_total_q} <= {partial, total << zeros};
    end
  end

  // Round. The leading one, and any carry out of the fraction, add to the exponent.
  always_ff @(posedge clk_i) begin
    if (step_i[NormalStage+1]) begin
      automatic logic [SignificandBits-1:0] kept = normal_total_q[TotalBits-1-:SignificandBits];
      automatic logic sticky = normal_total_q[LowBits-1:0] != '0;
      automatic logic up = normal_total_q[LowBits] && (sticky || kept[0]);
      automatic element_t binade = element_t'({normal_q.word.exponent, Fp32FractionBits'(0)});
      automatic fp32_t result = binade + element_t'(kept) + element_t'(up);
      if (result.sign || &result.exponent) result = Fp32Infinity;
      result.sign = normal_q.word.sign;
      biased_o <= normal_q.bypass ? normal_q.word : result;
    end
  end

endmodule
