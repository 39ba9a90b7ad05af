// Restoring division and square root of unsigned numbers, at BitsPerCycle result bits a cycle.
//
// A division step shifts one bit of division.stream into the remainder, and subtracts the divisor
// if it fits. A root step shifts in two, and tries four times the root so far, plus one. Zeros
// follow the stream's last bit, so the remainder is exact after any number of steps.
module pto_sfu_divider
  import pto_pkg::*;
  import pto_sfu_pkg::*;
(
    input logic clk_i,

    // start_i loads the operands, and step_i iterates. busy_o is undefined until the first start.
    input  logic      start_i,
    input  division_t division_i,
    input  logic      step_i,
    output logic      busy_o,

    output word_t quotient_o,   // or the root
    output word_t remainder_o,
    output logic  exact_o       // no remainder
);

  localparam int unsigned BitsPerCycle = 2;
  localparam int unsigned Top = OperandBits - 1;

  typedef logic [OperandBits:0] partial_t;

  division_t division_q;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      division_q <= division_i;
      quotient_o <= '0;
    end else if (step_i) begin
      automatic division_t division = division_q;
      automatic word_t quotient = quotient_o;
      for (int unsigned i = 0; i < BitsPerCycle; i++) begin
        automatic partial_t partial, trial, difference;
        automatic logic borrow;
        if (division.root) begin
          partial = partial_t'({division.remainder, division.stream[Top-:2]});
          trial   = partial_t'({quotient, 2'b01});
        end else begin
          partial = {division.remainder, division.stream[Top]};
          trial   = partial_t'(division.divisor);
        end
        {borrow, difference} = {1'b0, partial} - {1'b0, trial};
        if (division.steps != '0) begin
          division.remainder = word_t'(borrow ? partial : difference);
          division.stream = division.root ? division.stream << 2 : division.stream << 1;
          division.steps = division.steps - 1'b1;
          quotient = {quotient[Top-1:0], !borrow};
        end
      end
      division_q <= division;
      quotient_o <= quotient;
    end
  end

  assign busy_o = division_q.steps != '0;
  assign remainder_o = division_q.remainder;
  assign exact_o = division_q.remainder == '0 && division_q.stream == '0;

endmodule
