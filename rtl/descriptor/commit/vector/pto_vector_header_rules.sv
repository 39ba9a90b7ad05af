// Checks the rules of isa/rules_vector.tbl that depend only on the header and the registers that it
// names, in their order of priority.
module pto_vector_header_rules
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,

    input logic               enable_i,
    input header_t            header_i,
    input vector_plan_t       plan_i,
    input word_t        [1:0] registers_i,

    // From the cycle after enable_i: the first rule that is broken, with the fields of its message.
    output fault_t fault_o
);

  localparam int unsigned MaxElements = 2 * MaxTileBytes;
  localparam int unsigned MaxSortWidth = 64;
  localparam int unsigned MaxDiagonal = 65535;
  localparam int unsigned LastPe = $bits(pe_mask_t) - 1;

  // The fields of B.DATR that are set, in the order of the column datr. The specification asks for
  // a type field of zero, which happens to be the code of FP64.
  function automatic logic [6:0] attributes_set(datr_t datr);
    return {
      datr.comparison != COMPARE_EQ,
      datr.pad != PAD_ZERO,
      datr.saturate,
      datr.canonicalize,
      !(datr.data_type inside {TYPE_NONE, TYPE_FP64}),
      datr.rounding != ROUND_RNONE,
      datr.layout != CODE_NORM
    };
  endfunction

  function automatic finding_t binding_finding();
    logic memory = plan_i.op.family == FAMILY_TLSU;
    logic bound = header_i.source_count == 6'(plan_i.op.sources) &&
        header_i.destination_count == 5'(plan_i.op.destinations) &&
        (header_i.iot_count == '0 || header_i.iot_last);
    logic two = 32'(plan_i.op.sources) == VectorSources;
    logic [4:0] fewest = two ? 5'd2 : 5'(plan_i.schema.pattern != PATTERN_PREFETCH);
    logic tight = header_i.iot_count == fewest && (!two || header_i.iot_opens_with_pair);

    if (header_i.shared_count != '0) return finding(RULE_VECTOR_SHARED);
    if (!bound) return finding(memory ? RULE_MEMORY_OPERANDS : RULE_VECTOR_OPERANDS);
    if (!names_at_most(header_i, plan_i.op.registers)) begin
      return finding(memory ? RULE_MEMORY_REGISTERS : RULE_TRANSFER_REGISTERS,
                     word_t'(plan_i.op.registers));
    end
    if (plan_i.schema.pattern == PATTERN_IMAGE) return finding(RULE_IMAGE_DESCRIPTOR);
    if (plan_i.schema.tight && !tight) return finding(RULE_VECTOR_SPREAD, word_t'(fewest));
    if (plan_i.schema.registers == REGISTERS_FORBIDDEN && header_i.has_ior) begin
      return finding(RULE_VECTOR_NO_REGISTERS);
    end
    if (plan_i.schema.registers == REGISTERS_BASE && !header_i.has_ior) begin
      return finding(RULE_VECTOR_BASE);
    end
    if ((attributes_set(header_i.datr) & ~plan_i.op.datr) != '0) begin
      return finding(RULE_VECTOR_ATTRIBUTES);
    end
    if (plan_i.schema.pattern == PATTERN_PARTIAL && header_i.has_datr) begin
      return finding(RULE_VECTOR_NO_ATTRIBUTES);
    end
    return finding(header_i.datr.canonicalize ? RULE_CONVERT_CANONICALIZE : RULE_NONE);
  endfunction

  function automatic rule_e dimension_rule();
    dimension_use_e kind = plan_i.schema.dimensions;
    shape_t frame = plan_i.frame;
    int unsigned elements = 32'(frame.rows) * 32'(frame.columns);
    logic in_memory = kind inside {DIMS_INDEXED, DIMS_PREFETCH};
    logic [2:0] needed = header_i.has_dim | 3'(kind != DIMS_PREFETCH);
    logic [2:0] zero = {header_i.dim[2] == '0, header_i.dim[1] == '0, header_i.dim[0] == '0};

    if (kind == DIMS_INHERITED) return RULE_NONE;
    if (kind == DIMS_NONE) return header_i.has_dim != '0 ? RULE_VECTOR_NO_DIMENSIONS : RULE_NONE;
    if (kind == DIMS_WIDTH) begin
      if (header_i.has_dim[2:1] != '0) return RULE_SORT_WIDTH;
      return 32'(header_i.dim[0]) > MaxSortWidth ? RULE_SORT_WIDTH : RULE_NONE;
    end
    if ((needed & zero) != '0) return RULE_VECTOR_DIMENSIONS;
    if (kind != DIMS_GIVEN && frame.pitch < frame.columns) return RULE_VECTOR_PITCH;
    if (in_memory && !is_power_of_two(frame.pitch)) return RULE_VECTOR_PITCH;
    if (kind == DIMS_ROW && frame.rows != dim_t'(1)) return RULE_VECTOR_ONE_ROW;
    return in_memory && elements > MaxElements ? RULE_VECTOR_ELEMENTS : RULE_NONE;
  endfunction

  // The legal result types of an operation whose B.DATR names one.
  function automatic type_members_t targets();
    localparam type_members_t Any = members_of(TYPES_ANY), Bytes = members_of(TYPES_BYTE);
    localparam type_members_t Exponents = members_of(TYPES_EXPONENT);
    case (plan_i.op.element)
      FUNCTION_CONVERT: return Exponents[header_i.data_type] ? Any : Any & ~only(TYPE_E8M0);
      FUNCTION_QUANT:   return Bytes;
      FUNCTION_DEQUANT: return only(TYPE_FP32);
      FUNCTION_EXP_DIF: return only(TYPE_FP32) | only(header_i.data_type);
      default:          return only(TYPE_U32);
    endcase
  endfunction

  function automatic finding_t type_finding();
    type_set_e early = plan_i.schema.early_types;
    type_members_t taken = members_of(early == TYPES_SAME ? plan_i.op.types : early);
    type_members_t made = targets();
    logic must_name = plan_i.op.schema inside {SCHEMA_QUANTISE, SCHEMA_HISTOGRAM};
    logic names = header_i.datr.data_type != TYPE_NONE;

    if (!taken[header_i.data_type]) return finding(RULE_VECTOR_TYPE, word_t'(taken));
    if (must_name && !names) return finding(RULE_VECTOR_TARGET_MISSING);
    if (plan_i.schema.result == RESULT_TARGET && !made[plan_i.result_type]) begin
      return finding(RULE_VECTOR_TARGET, word_t'(made));
    end
    return finding(RULE_NONE);
  endfunction

  function automatic data_type_e quantised_type();
    return plan_i.op.element == FUNCTION_QUANT ? plan_i.result_type : header_i.data_type;
  endfunction

  function automatic finding_t scale_finding(word_t scale, word_t zero_point);
    localparam logic [31:0] Infinity = pto_arith_pkg::Fp32Infinity;
    word_t as_signed = word_t'(signed'(zero_point[7:0]));
    word_t held = quantised_type() == TYPE_S8 ? as_signed : word_t'(zero_point[7:0]);
    if (scale[31:0] == '0 || scale[31:0] >= Infinity) return finding(RULE_SCALAR_SCALE, scale);
    return finding(held != zero_point ? RULE_SCALAR_ZERO_POINT : RULE_NONE, zero_point);
  endfunction

  function automatic dim_t highest_choice();
    return plan_i.schema.registers == REGISTERS_PEER ? dim_t'(LastPe) : dim_t'(1);
  endfunction

  function automatic finding_t register_finding();
    data_type_info_t info = data_type_info(header_i.data_type);
    word_t element = element_of(registers_i[0], header_i.data_type);
    word_t choice = '0;

    case (plan_i.schema.registers)
      REGISTERS_ELEMENT: begin
        if ((element & word_t'(info.reserved)) != '0) return finding(RULE_SCALAR_ENCODING, element);
        if (element == '0 && divides_integers(plan_i, header_i.data_type)) begin
          return finding(RULE_SCALAR_ZERO);
        end
      end
      REGISTERS_SCALE: if (header_i.has_ior) return scale_finding(registers_i[0], registers_i[1]);
      REGISTERS_DIAGONAL: begin
        if (registers_i[0] + word_t'(MaxDiagonal) > word_t'(2 * MaxDiagonal)) begin
          return finding(RULE_SCALAR_DIAGONAL, registers_i[0]);
        end
        choice = registers_i[1];
      end
      REGISTERS_START: choice = registers_i[1];
      REGISTERS_FLAG, REGISTERS_PEER: choice = registers_i[0];
      default: ;
    endcase
    return finding(choice > word_t'(highest_choice()) ? RULE_SCALAR_CHOICE : RULE_NONE, choice);
  endfunction

  function automatic fault_t header_fault();
    finding_t first = binding_finding();
    fault_t   fault = '0;

    if (first.rule == RULE_NONE) first = finding(dimension_rule());
    if (first.rule == RULE_NONE) first = type_finding();
    if (first.rule == RULE_NONE) first = register_finding();
    {fault.rule, fault.value} = first;
    fault.found.data_type = header_i.data_type;
    fault.wanted = plan_i.frame;
    fault.wanted.data_type = plan_i.result_type;
    case (first.rule)
      RULE_VECTOR_OPERANDS, RULE_MEMORY_OPERANDS: begin
        fault.wanted.rows = dim_t'(plan_i.op.sources);
        fault.wanted.columns = dim_t'(plan_i.op.destinations);
      end
      RULE_SCALAR_ZERO_POINT: fault.found.data_type = quantised_type();
      RULE_SCALAR_CHOICE: fault.wanted.rows = highest_choice();
      default: ;
    endcase
    return fault;
  endfunction

  always_ff @(posedge clk_i) begin
    if (enable_i) fault_o <= header_fault();
  end

endmodule
