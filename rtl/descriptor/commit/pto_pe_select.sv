// What a bundle's mask makes of it on this PE, and how a collective waits for its meeting.
// One PE alone stands for all, and meets nobody.
module pto_pe_select
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_peers_pkg::*;
(
    input pe_id_t  thread_id_i,
    input header_t header_i,

    output role_t role_o,
    output logic  excused_o,  // it is no collective, and its mask leaves this PE out

    // The commit at work
    input  logic   checked_i,       // it waits only to be issued
    input  shape_t shape_i,
    input  logic   room_i,          // for the bundle
    input  logic   meeting_room_i,
    output logic   waits_o,         // for the other PEs alone

    output arrival_t arrival_o,
    input  meeting_t meeting_i
);

  pe_mask_t mask, own;
  logic binds, exchanges, collective, selected, moves_a_part;

  assign mask = header_i.shared_count != '0 ? header_i.shared_mask : header_i.local_mask;
  assign own = Cooperates ? pe_mask_t'(1) << thread_id_i : AllPes;
  assign binds = header_i.shared_count != '0 || header_i.iot_count != '0;
  assign exchanges = header_i.op == OP_GMOV && binds;
  assign collective = Cooperates && (header_i.shared_count != '0 || exchanges);
  assign selected = !Cooperates || !binds || (mask & own) != '0;
  assign moves_a_part = selected && (header_i.op == OP_TSTORE || header_i.shared[0].size != '0);

  assign excused_o = !selected && !collective;

  assign role_o = '{
          own: own,
          selected: selected,
          collective: collective,
          refusal: collective ? meeting_i.refusal : RULE_NONE,
          culprit: meeting_i.culprit
      };

  // Every PE has a part in a GMOV, since any may be a peer.
  always_comb begin
    arrival_o = '0;
    if (collective && checked_i) begin
      arrival_o.present = 1'b1;
      arrival_o.ready = meeting_room_i && (room_i || !(selected || exchanges));
      arrival_o.agenda = '{
          op: header_i.op,
          variant: header_i.variant,
          data_type: header_i.data_type,
          mask: mask,
          shared_count: header_i.shared_count,
          shared: header_i.shared
      };
      arrival_o.has_shape = exchanges || moves_a_part;
      arrival_o.shape = shape_i;
    end
  end

  assign waits_o = arrival_o.ready;

endmodule
