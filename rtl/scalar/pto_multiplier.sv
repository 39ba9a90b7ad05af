// Executes the multiply forms: third_i plus or minus left_i * right_i, at twice the width. It takes
// 16 bits of right_i a cycle, which needs one row of an FPGA's 18-bit multipliers. With CutPaths
// each of its cycles becomes two.
module pto_multiplier
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,

    input  logic         run_i,
    input  decoded_t     decoded_i,
    input  word_t        left_i,
    input  word_t        right_i,
    input  word_t        third_i,
    output scalar_step_t step_o
);

  localparam int unsigned DigitBits = 16;
  localparam int unsigned ProductStages = 1;
  localparam int unsigned Digits = WordBits / DigitBits;
  // A signed word times a signed digit, and a carry.
  typedef logic signed [(WordBits+1)+(DigitBits+1):0] partial_t;
  // One count to load, one for each digit, and two to write the results.
  typedef logic [$clog2(Digits+3)-1:0] count_t;
  localparam count_t WritesFirst = count_t'(Digits + 1);

  form_info_t info;
  count_t count_q;
  word_t left_q;
  partial_t high_q;
  word_t low_q;  // the product's digits come in at the top as the operand's leave at the bottom

  assign info = decoded_i.info;

  function automatic partial_t digit_product();
    logic signed [WordBits:0] factor = {info.is_signed && left_q[WordBits-1], left_q};
    logic negative = info.is_signed && count_q == count_t'(Digits) && low_q[DigitBits-1];
    logic signed [DigitBits:0] digit = {negative, low_q[DigitBits-1:0]};
    return factor * digit;
  endfunction

  partial_t multiplied, product;
  logic product_ready, steps, subtracts;

  always_comb begin
    multiplied = 'x;
    if (run_i) multiplied = digit_product();
  end

  pto_pipe_reg #(
      .value_t(partial_t),
      .Stages (ProductStages)
  ) u_product_reg (
      .clk_i,
      .value_i(multiplied),
      .value_o(product)
  );

  pto_pipe_wait #(
      .Stages(ProductStages)
  ) u_wait (
      .clk_i,
      .changes_i(!run_i || product_ready),
      .settled_o(product_ready)
  );

  assign steps = run_i && product_ready;
  assign subtracts = info.action == ACTION_MUL_SUB;

  always_ff @(posedge clk_i) begin
    count_q <= run_i ? count_q + count_t'(steps) : '0;
    if (steps && count_q == '0) begin
      left_q <= operand_of(info, left_i);
      low_q  <= operand_of(info, right_i);
      high_q <= partial_t'(signed'(operand_of(info, third_i)));
    end else if (steps && count_q < WritesFirst) begin
      automatic partial_t sum = high_q + (subtracts ? ~product : product) + partial_t'(subtracts);
      high_q <= sum >>> DigitBits;
      low_q  <= {sum[DigitBits-1:0], low_q[WordBits-1:DigitBits]};
    end
  end

  always_comb begin
    step_o = '0;
    if (steps && count_q == WritesFirst) begin
      step_o = writes(decoded_i.dst, low_q, info.action != ACTION_MUL_WIDE);
    end else if (steps && count_q > WritesFirst) begin
      step_o = writes(decoded_i.dst2, info.word ? low_q >> HalfBits : word_t'(high_q), 1'b1);
    end
  end

endmodule
