// Executes scalar loads and stores through the data port, with any update of the base register. A
// pair checks both addresses before it makes either access.
module pto_load_store
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,

    input  logic         run_i,
    input  decoded_t     decoded_i,
    input  word_t        left_i,
    input  word_t        sum_i,      // left + right, in the first cycle
    output scalar_step_t step_o,

    // The register that is being stored. A store writes none before its last step.
    output gpr_t  source_o,
    input  word_t source_i,

    output data_access_t access_o,
    input  logic         access_done_i,
    input  word_t        loaded_i
);

  typedef enum logic [2:0] {
    PHASE_ADDRESS,
    PHASE_PROBE_FIRST,
    PHASE_PROBE_SECOND,
    PHASE_FIRST,
    PHASE_SECOND,
    PHASE_UPDATE
  } phase_e;

  form_info_t info;
  phase_e phase_q;
  word_t sum_q;
  logic pair, store, second, probe;
  access_bytes_t bytes;

  assign info = decoded_i.info;
  assign pair = info.action inside {ACTION_LOAD_PAIR, ACTION_STORE_PAIR};
  assign store = info.action inside {ACTION_STORE, ACTION_STORE_PAIR};
  assign second = phase_q inside {PHASE_PROBE_SECOND, PHASE_SECOND};
  assign probe = phase_q inside {PHASE_PROBE_FIRST, PHASE_PROBE_SECOND};
  assign bytes = access_bytes_t'(1) << info.size_log2;
  assign source_o = second ? decoded_i.fourth : decoded_i.third;

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      phase_q <= PHASE_ADDRESS;
    end else if (phase_q == PHASE_ADDRESS) begin
      sum_q   <= sum_i;
      phase_q <= pair ? PHASE_PROBE_FIRST : PHASE_FIRST;
    end else if (access_done_i) begin
      phase_q <= pair ? phase_e'(phase_q + 1'b1) : PHASE_UPDATE;
    end
  end

  always_comb begin
    access_o = '0;
    if (run_i && phase_q != PHASE_ADDRESS && phase_q != PHASE_UPDATE) begin
      access_o = '{
          valid: 1'b1,
          probe: probe,
          write: store,
          aligned: 1'b1,
          bytes: bytes,
          address: info.update == UPDATE_POST ? left_i : sum_q + (second ? word_t'(bytes) : '0),
          data: source_i
      };
    end
  end

  always_comb begin
    automatic word_t value = '0;
    automatic logic  last = pair ? second : info.update == UPDATE_NONE;
    step_o = '0;
    if (run_i && phase_q == PHASE_UPDATE) begin
      step_o = writes(decoded_i.dst2, sum_q, 1'b1);
    end else if (run_i && access_done_i && !probe) begin
      value  = extend_bytes(loaded_i, info.size_log2, info.is_signed);
      step_o = writes(second ? decoded_i.dst2 : decoded_i.dst, value, last);
    end
  end

endmodule
