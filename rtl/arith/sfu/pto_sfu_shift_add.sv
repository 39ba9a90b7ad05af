// The logarithm and the exponential by multiplicative normalisation, with one shift and add a
// cycle.
//
// Each step may multiply a running product by the next factor 1 + 2^-k, and if so subtracts that
// factor's logarithm from a running sum. The exponential takes each factor whose logarithm fits in
// the sum, and its result is the product. The logarithm takes each that keeps the product below
// one, and its result is the sum. Whole powers of two go first.
// docs/maintainers/special.md has the errors.
module pto_sfu_shift_add
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
  import pto_sfu_pkg::*;
  import pto_sfu_table_pkg::*;
(
    input logic clk_i,

    // start_i loads the operands, and step_i iterates. busy_o is undefined until the first start.
    input logic start_i,
    input logic logarithm_i,
    input sfu_operand_t operand_i,  // finite and not zero; for the logarithm, positive and not one
    input bit_count_t precision_i,
    input logic step_i,
    output logic busy_o,

    output unrounded_t result_o
);

  localparam log_t One = log_t'(1) << LogPoint;

  // Counting binades from -BinadeBias keeps the exponential's sum positive.
  localparam int BinadeBias = 2 ** (BinadeSteps - 1);
  localparam log_t BiasLog = FactorLogs[0];

  // From 2^ArgumentBits on, every exponential is out of range.
  localparam int ArgumentBits = 10;
  localparam int unsigned ArgumentTop = LogPoint + ArgumentBits - 1;

  // Factors beyond the type's precision. The logarithm's last, linear step doubles its bits.
  localparam int unsigned LogGuardBits = 3;

  localparam int unsigned ScaleBits = 8;

  typedef logic [$clog2(LogBits)-1:0] shift_t;
  typedef logic [$clog2(Factors)-1:0] index_t;
  typedef logic [BinadeSteps-1:0] binades_t;

  typedef enum logic [2:0] {
    ALIGN,    // exponential: add the argument to the sum
    BINADES,
    FACTORS,
    LINEAR,   // logarithm: ln(product) is now product - 1
    NEGATE,   // logarithm: move the sum's magnitude to the product
    SCALE,    // normalise the product coarsely, so that its top word is precise enough
    DONE
  } phase_e;

  phase_e phase_q;
  logic logarithm_q, negative_q;
  log_t sum_q, product_q;
  shift_t shift_q, scaled_q;
  index_t factor_q, last_factor_q;
  binades_t binades_q;  // the logarithm's choices shift out; the exponential's shift in

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      automatic power_t distance = power_t'(ArgumentBits - 1) - operand_i.number.exponent;
      automatic word_t  argument = distance < 0 ? '1 : operand_i.significand;
      logarithm_q <= logarithm_i;
      sum_q <= BiasLog;
      factor_q <= '0;
      scaled_q <= '0;
      binades_q <= binades_t'(power_t'(BinadeBias - 1) - operand_i.number.exponent);
      if (logarithm_i) begin
        phase_q <= BINADES;
        negative_q <= operand_i.number.exponent < 0;
        product_q <= log_t'(operand_i.significand) << (LogPoint - OperandBits);
        shift_q <= shift_t'(1);
        last_factor_q <= index_t'(BinadeSteps - 1 + LogGuardBits) + index_t'(precision_i);
      end else begin
        phase_q <= ALIGN;
        negative_q <= operand_i.number.sign;
        product_q <= log_t'(argument) << (ArgumentTop + 1 - OperandBits);
        shift_q <= distance < 0 ? '0 : distance > power_t'(ArgumentTop) ? '1 : shift_t'(distance);
        last_factor_q <= index_t'(Factors - 1);
      end
    end else if (step_i) begin
      automatic log_t shifted = product_q >> shift_q;
      automatic log_t grown = product_q + shifted;
      automatic log_t term, reduced;
      automatic logic borrow, take;
      case (phase_q)
        ALIGN:   term = negative_q ? shifted : -shifted;
        LINEAR:  term = One - product_q;
        default: term = FactorLogs[factor_q];
      endcase
      {borrow, reduced} = {1'b0, sum_q} - {1'b0, term};

      take = 1'b1;
      case (phase_q)
        ALIGN: begin
          product_q <= One;
          shift_q   <= shift_t'(1);
          phase_q   <= BINADES;
        end
        BINADES: begin
          take = logarithm_q ? binades_q[BinadeSteps-1] : !borrow;
          binades_q <= {binades_q[BinadeSteps-2:0], take};
          factor_q  <= factor_q + 1'b1;
          if (factor_q == index_t'(BinadeSteps - 1)) phase_q <= FACTORS;
        end
        FACTORS: begin
          take = logarithm_q ? !grown[LogPoint] : !borrow;
          if (take) product_q <= grown;
          shift_q <= shift_q + 1'b1;
          if (factor_q != last_factor_q) factor_q <= factor_q + 1'b1;
          else phase_q <= logarithm_q ? LINEAR : SCALE;
        end
        LINEAR:  phase_q <= NEGATE;
        NEGATE: begin
          product_q <= negative_q ? -sum_q : sum_q;
          phase_q   <= SCALE;
        end
        SCALE: begin
          if (product_q[LogBits-1-:ScaleBits] == '0) begin
            product_q <= product_q << ScaleBits;
            scaled_q  <= scaled_q + shift_t'(ScaleBits);
          end else begin
            phase_q <= DONE;
          end
        end
        default: ;
      endcase
      if (take) sum_q <= reduced;
    end
  end

  assign busy_o = phase_q != DONE;

  // Every result is irrational, so its sticky bit is set.
  always_comb begin
    result_o = '{number_class: NUMBER_FINITE, default: '0};
    result_o.sign = logarithm_q && negative_q;
    result_o.magnitude = product_q[LogBits-1-:OperandBits] | word_t'(1);
    result_o.exponent = power_t'(LogBits - OperandBits - LogPoint) - power_t'(scaled_q);
    if (!logarithm_q) result_o.exponent += power_t'(binades_q) - power_t'(BinadeBias);
  end

endmodule
