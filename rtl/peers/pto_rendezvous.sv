// Decides a collective, once every PE has either arrived at one or ended. So the answer does not
// depend on who comes first.
module pto_rendezvous
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input arrival_t arrivals_i[NumPe],
    input pe_set_t  ended_i,
    input logic     stopping_i,

    output meeting_t meeting_o
);

  pe_set_t present, ready;

  for (genvar pe = 0; pe < NumPe; pe++) begin : gen_pes
    assign present[pe] = arrivals_i[pe].present;
    assign ready[pe]   = arrivals_i[pe].ready;
  end

  function automatic shape_t first_shape();
    shape_t shape = '0;
    for (int pe = NumPe - 1; pe >= 0; pe--) begin
      if (arrivals_i[pe].has_shape) shape = arrivals_i[pe].shape;
    end
    return shape;
  endfunction

  function automatic pe_set_t dissenters(shape_t shape);
    pe_set_t found;
    for (int unsigned pe = 0; pe < NumPe; pe++) begin
      found[pe] = arrivals_i[pe].agenda != arrivals_i[0].agenda ||
          (arrivals_i[pe].has_shape && arrivals_i[pe].shape != shape);
    end
    return found;
  endfunction

  function automatic meeting_t refused(rule_e rule, pe_set_t culprits);
    meeting_t meeting = '0;
    meeting.refusal = rule;
    for (int pe = NumPe - 1; pe >= 0; pe--) if (culprits[pe]) meeting.culprit = pe_id_t'(pe);
    return meeting;
  endfunction

  function automatic meeting_t decision();
    meeting_t meeting = '0;
    pe_set_t  against;
    meeting.shape = first_shape();
    against = dissenters(meeting.shape);
    if (ended_i != '0) return refused(RULE_RENDEZVOUS_MISSED, ended_i);
    if (against != '0) return refused(RULE_RENDEZVOUS_DIFFERS, against);
    meeting.held = ready == '1;
    return meeting;
  endfunction

  // In the cycle of a meeting, all are still present.
  always_ff @(posedge clk_i) begin
    if (!rst_ni || meeting_o.held) meeting_o <= '0;
    else if (stopping_i) meeting_o <= refused(RULE_PE_STOPPED, '0);
    else if (present != '0 && (present | ended_i) == '1) meeting_o <= decision();
  end

`ifndef SYNTHESIS
  AllAttend :
  assert property (@(posedge clk_i) disable iff (!rst_ni || stopping_i)
      meeting_o.held |-> ready == '1);
`endif

endmodule
