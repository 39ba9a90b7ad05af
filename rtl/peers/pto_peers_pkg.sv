// What the PEs of a core say to each other. docs/cooperation.md has the rules.
//
// A collective is a bundle that binds a Shared tile, or a GMOV. All PEs commit it in one cycle, at
// a meeting, and each then does its own part when its engine is free.
package pto_peers_pkg;
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;

  typedef logic [NumPe-1:0] pe_set_t;

  // The later of two is the one that the core reports.
  typedef enum logic [2:0] {
    PE_RUNNING,
    PE_STOPPED,  // by another PE's fault
    PE_ENDED,    // at an ebreak, or an exit with status 0
    PE_FAULTED,
    PE_BUS_ERROR
  } pe_state_e;

  // What all PEs must agree on.
  typedef struct packed {
    tile_op_e                                op;
    variant_e                                variant;
    data_type_e                              data_type;
    pe_mask_t                                mask;
    logic [2:0]                              shared_count;
    shared_binding_t [MaxSharedBindings-1:0] shared;
  } signature_t;

  typedef struct packed {
    logic       valid;      // at a collective that has passed all its checks
    logic       ready;      // and has room to issue it
    signature_t signature;
    logic       has_shape;  // it moves a part of a tile, whose shape they must agree on too
    shape_t     shape;
  } rendezvous_req_t;

  // The answer to all who are present.
  typedef struct packed {
    logic   grant;       // for one cycle, in which each commits
    shape_t shape;       // with held
    rule_e  fault_rule;
    pe_id_t fault_pe;    // with a refusal
  } rendezvous_rsp_t;

  // Meetings are numbered round a ring, alike in every PE.
  localparam int unsigned Collectives = InFlight;
  typedef logic [Collectives-1:0] collective_set_t;

  typedef struct packed {
    collective_set_t clear;  // no older bundle of this PE is in the way of any PE's part
    collective_set_t done;   // its own part has completed, or it has none
  } progress_t;

  // A word of a GMOV's source.
  typedef struct packed {
    logic       valid;
    logic       written;  // this PE has written the word of its own peer
    port_data_t data;
  } exchange_t;

endpackage
