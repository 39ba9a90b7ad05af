// The scalar execution units that a configuration can reduce or omit: the system unit, atomics and
// the FPU. They use pto_datapath's operand registers, and the same interface as its units.
module pto_extensions
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic         run_i,
    input  instruction_t instruction_i,
    input  word_t        left_i,
    input  word_t        right_i,
    input  word_t        third_i,
    input  logic         condition_i,
    output scalar_step_t step_o,

    output data_access_t access_o,
    input  logic         access_done_i,
    input  word_t        loaded_i,

    // The rest of the scalar core
    input  bundle_state_t bundle_i,
    input  word_t         target_i,
    input  word_t         pc_i,
    input  logic          execute_i,
    output logic          refetch_o,

    // The rest of the PE
    input  pe_id_t         thread_id_i,
    input  word_t          cycle_i,
    input  logic           drained_i,
    input  logic           lock_grant_i,
    input  numeric_flags_t flags_i,
    output flags_update_t  flags_o,
    input  write_snoop_t   snoop_i
);

  scalar_step_t system_step, atomic_step, float_step;
  flags_update_t system_flags;
  numeric_flags_t float_flags;
  rounding_e rounding;
  logic fenced;

  assign step_o  = system_step | atomic_step | float_step;
  assign flags_o = '{clear: system_flags.clear, raised: system_flags.raised | float_flags};

  // An ASSERT has no right operand and the condition EQ.
  pto_system_unit u_system (
      .clk_i,
      .rst_ni,
      .run_i         (run_i && instruction_i.unit == UNIT_SYSTEM),
      .instruction_i,
      .left_i,
      .left_is_zero_i(condition_i),
      .step_o        (system_step),
      .thread_id_i,
      .cycle_i,
      .drained_i,
      .bundle_i,
      .target_i,
      .pc_i,
      .execute_i,
      .flags_i,
      .flags_o       (system_flags),
      .rounding_o    (rounding),
      .fenced_o      (fenced),
      .refetch_o
  );

  if (ScalarAtomics != 0) begin : gen_atomics
    logic reserve, drop, reserved;

    pto_atomic u_atomic (
        .clk_i,
        .run_i      (run_i && instruction_i.unit == UNIT_ATOMIC),
        .decoded_i  (instruction_i.decoded),
        .left_i,
        .right_i,
        .third_i,
        .step_o     (atomic_step),
        .exclusive_i(drained_i && lock_grant_i),
        .reserve_o  (reserve),
        .drop_o     (drop),
        .reserved_i (reserved),
        .access_o,
        .access_done_i,
        .loaded_i
    );

    pto_reservation u_reservation (
        .clk_i,
        .rst_ni,
        .reserve_i (reserve),
        .address_i (addr_t'(left_i)),
        .drop_i    (drop || fenced),
        .query_i   (right_i),
        .reserved_o(reserved),
        .snoop_i
    );
  end else begin : gen_no_atomics
    logic unused;
    assign unused = ^{fenced, access_done_i, loaded_i, lock_grant_i, snoop_i};
    assign atomic_step = '0;
    assign access_o = '0;
  end

  if (ScalarFloat != 0) begin : gen_float
    pto_fpu u_float (
        .clk_i,
        .rst_ni,
        .run_i     (run_i && instruction_i.unit == UNIT_FLOAT),
        .instruction_i,
        .left_i,
        .right_i,
        .third_i,
        .rounding_i(rounding),
        .step_o    (float_step),
        .flags_o   (float_flags)
    );
  end else begin : gen_no_float
    logic unused;
    assign unused = ^{rounding, right_i, third_i};
    assign float_step = '0;
    assign float_flags = '0;
  end

endmodule
