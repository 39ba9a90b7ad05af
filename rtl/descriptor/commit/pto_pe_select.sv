// Decodes the bundle's PE mask: is this PE selected, and is the bundle a collective? For a
// collective, drives this PE's rendezvous request. With NumPe = 1 the PE is always selected.
module pto_pe_select
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_peers_pkg::*;
(
    input pe_id_t  thread_id_i,
    input header_t header_i,

    output pe_role_t role_o,
    output logic     masked_out_o, // not selected, and not a collective: skip the bundle

    // The active commit state machine
    input  logic   checked_i,       // the bundle has passed its checks
    input  shape_t shape_i,
    input  logic   room_i,          // to issue it
    input  logic   tracker_room_i,
    output logic   stalled_o,       // it waits only for the other PEs

    output rendezvous_req_t rendezvous_o,
    input  rendezvous_rsp_t rendezvous_i
);

  pe_mask_t mask, own;
  logic binds, is_gmov, collective, selected, moves_a_part;

  assign mask = header_i.shared_count != '0 ? header_i.shared_mask : header_i.local_mask;
  assign own = Cooperates ? pe_mask_t'(1) << thread_id_i : AllPes;
  assign binds = header_i.shared_count != '0 || header_i.iot_count != '0;
  assign is_gmov = header_i.op == OP_GMOV && binds;
  assign collective = Cooperates && (header_i.shared_count != '0 || is_gmov);
  assign selected = !Cooperates || !binds || (mask & own) != '0;
  assign moves_a_part = selected && (header_i.op == OP_TSTORE || header_i.shared[0].size != '0);

  assign masked_out_o = !selected && !collective;

  assign role_o = '{
          own: own,
          selected: selected,
          collective: collective,
          fault_rule: collective ? rendezvous_i.fault_rule : RULE_NONE,
          fault_pe: rendezvous_i.fault_pe
      };

  // Every PE has a part in a GMOV, since any may be a peer.
  always_comb begin
    rendezvous_o = '0;
    if (collective && checked_i) begin
      rendezvous_o.valid = 1'b1;
      rendezvous_o.ready = tracker_room_i && (room_i || !(selected || is_gmov));
      rendezvous_o.signature = '{
          op: header_i.op,
          variant: header_i.variant,
          data_type: header_i.data_type,
          mask: mask,
          shared_count: header_i.shared_count,
          shared: header_i.shared
      };
      rendezvous_o.has_shape = is_gmov || moves_a_part;
      rendezvous_o.shape = shape_i;
    end
  end

  assign stalled_o = rendezvous_o.ready;

endmodule
