// Decodes the header of a vector operation: its rows of the ISA tables, its frame and its result
// type.
module pto_vector_plan
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,

    // plan_o is a register, loaded on enable_i.
    input  logic         enable_i,
    input  header_t      header_i,
    output vector_plan_t plan_o
);

  function automatic vector_plan_t plan_of(header_t header);
    layout_code_info_t code = layout_code_info(header.datr.layout);
    data_type_e named = header.datr.data_type;
    vector_plan_t plan = '0;

    plan.op = tile_op_info(header.op);
    plan.schema = vector_schema_info(plan.op.schema);
    plan.pattern = vector_pattern_info(plan.schema.pattern);
    plan.source_layout = code.from;
    plan.frame.layout = code.to;
    plan.frame.data_type = header.data_type;
    plan.frame.columns = given_or(header.dim[0], dim_t'(1));
    plan.frame.rows = given_or(header.dim[1], dim_t'(1));
    plan.frame.pitch = given_or(header.dim[2], plan.frame.columns);

    case (plan.schema.result)
      RESULT_INDEX:     plan.result_type = TYPE_U32;
      RESULT_PREDICATE: plan.result_type = TYPE_NONE;
      RESULT_OWN:       plan.result_type = header.data_type;
      default:          plan.result_type = named != TYPE_NONE ? named : header.data_type;
    endcase
    plan.claim = claims_of(header);
    return plan;
  endfunction

  always_ff @(posedge clk_i) begin
    if (enable_i) plan_o <= plan_of(header_i);
  end

endmodule
