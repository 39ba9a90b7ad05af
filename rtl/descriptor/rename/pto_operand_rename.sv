// Renames pto_serial_commit's current operand: looks up a source, or allocates a destination, in
// the hands or in the Shared table. Each PE has its own copy of that table. The copies stay equal,
// because all PEs update theirs at the same rendezvous.
module pto_operand_rename
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input header_t      header_i,
    input commit_plan_t plan_i,

    // The current operand, and how many of each kind came before it.
    input  operand_e                                   operand_i,
    input  logic       [       $clog2(MaxSources)-1:0] local_index_i,
    input  logic       [$clog2(MaxSharedBindings)-1:0] shared_index_i,
    input  logic       [$clog2(MaxDestinations+1)-1:0] destination_index_i,
    output tile_name_t                                 name_o,
    output tile_size_t                                 size_o,               // of a destination

    // The results follow by a cycle, plus two pto_pipe_reg for found_o and one for shared_found_o.
    input  logic    lookup_i,
    output lookup_t found_o,
    output lookup_t shared_found_o,

    // A Local destination is staged, and a Shared one is written when the bundle commits.
    input  logic       stage_i,
    input  logic       commit_i,
    input  shape_t     shape_i,
    input  logic       source_whole_i,
    output tile_addr_t base_o,
    output logic       pool_room_o,

    // The hands
    output rename_req_t rename_o,
    input  lookup_t     found_i,
    input  tile_addr_t  base_i
);

  logic is_shared, writes_shared, room;
  logic [5:0] selector;
  shared_binding_t binding;
  destination_t destination;
  record_t record;
  tile_addr_t shared_base;

  assign is_shared = plan_i.shared[operand_i];
  assign writes_shared = plan_i.shared[OPERAND_DESTINATION];
  // C is bound first, but checked after A, whose layout it must have.
  assign selector = header_i.source[operand_i==OPERAND_C?'0 : local_index_i];
  assign binding = header_i.shared[shared_index_i];
  assign destination = header_i.destination[destination_index_i];

  assign name_o = '{shared: is_shared, id: is_shared ? binding.id : 8'(selector)};
  assign size_o = is_shared ? binding.size : destination.size;
  assign base_o = is_shared ? shared_base : base_i;
  assign pool_room_o = room || !writes_shared;

  pto_pipe_reg #(
      .value_t(lookup_t)
  ) u_found_reg (
      .clk_i,
      .value_i(is_shared ? shared_found_o : found_i),
      .value_o(found_o)
  );

  always_comb begin
    record = '{shape: shape_i, base: '0, mask: plan_i.mask, whole: 1'b1, predicate_log2: '0};
    if (writes_shared) record.whole = header_i.variant != VARIANT_L2S_INSERT;
    else if (plan_i.shared[OPERAND_SOURCE]) record.whole = plan_i.mask == AllPes;
    else if (plan_i.engine == ENGINE_MOVE) record.whole = source_whole_i;
  end

  assign rename_o = '{
          claim: plan_i.claim,
          lookup: lookup_i && !is_shared,
          selector: selector,
          stage: stage_i && !is_shared,
          hand: destination.hand,
          ahead: claim_of(header_i.destination, destination.hand, destination_index_i),
          record: record
      };

  pto_shared_names u_shared_names (
      .clk_i,
      .rst_ni,
      .lookup_i(lookup_i && is_shared),
      .id_i    (binding.id),
      .found_o (shared_found_o),
      .write_i (commit_i && writes_shared),
      .record_i(record),
      .room_o  (room),
      .base_o  (shared_base)
  );

endmodule
