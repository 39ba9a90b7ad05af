// Makes an atomic tile bundle atomic among the PEs. It stalls the commit until nothing is in flight
// and this PE has the memory lock, and holds the lock until the bundle has completed. It then
// releases it for a cycle, so that a run of such bundles cannot starve the other PEs.
module pto_bundle_lock
  import pto_isa_pkg::*;
  import pto_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic    commit_valid_i,
    input  header_t header_i,
    output logic    stall_o,
    input  logic    drained_i,
    input  logic    issued_i,

    output logic lock_req_o,
    input  logic lock_grant_i
);

  logic collective, atomic, running_q, due;

  // Holding the lock at a rendezvous would keep the other PEs from reaching it.
  assign collective = header_i.shared_count != '0 || header_i.op == OP_GMOV;
  assign atomic = header_i.op == OP_MGATHER_CAS || (header_i.atomic && !collective);
  assign due = commit_valid_i && atomic && drained_i && !running_q;

  always_ff @(posedge clk_i) begin
    running_q <= rst_ni && Cooperates && (running_q ? !drained_i : atomic && issued_i);
  end

  assign lock_req_o = Cooperates && (running_q ? !drained_i : due);
  assign stall_o = Cooperates && (running_q || (atomic && !(due && lock_grant_i)));

endmodule
