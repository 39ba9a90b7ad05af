// The macros of the formal harnesses. A harness has clk_i and rst_ni, and its inputs are
// unconstrained. A claim (PROVE) is an assertion, and a point (REACH) is a cover property.
//
// The assertions of a checker from rtl/check are claims too, unless the name of its instance begins
// with u_given: then they are assumed. Only PDR can prove those.

`define ASSUME(name, condition) always_comb if (started_q) name : assume (condition);

`ifndef INDUCTION

// The first cycle is a reset, from any state, and any later one may be. Claims hold from the second
// cycle on.
`define PROOF_STARTS_IN_RESET \
  logic started_q = 1'b0; \
  always_ff @(posedge clk_i) started_q <= 1'b1; \
  always_comb assume (started_q || !rst_ni);

`define PROVE(name, condition) always_comb if (started_q) name : assert (condition);

// A state that the assumptions must allow. The solver has to refute that it never comes.
`define REACH(name, condition) `PROVE(reach_``name, !(condition))

`else

// The inductive step: from any state in which every claim has held for INDUCTION cycles, each holds
// in the next.
`define PROOF_STARTS_IN_RESET \
  localparam logic started_q = 1'b1; \
  logic [`INDUCTION:0] cycle_q = 1; \
  always_ff @(posedge clk_i) cycle_q <= cycle_q << 1;

`define PROVE(name, condition) \
  always_comb if (cycle_q[`INDUCTION]) name : assert (condition); else assume (condition);

`define REACH(name, condition)

`endif

// A fact about the design's own state that makes the claims inductive. It is proved with them.
`define LEMMA(name, condition) `PROVE(lemma_``name, condition)
