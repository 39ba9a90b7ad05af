// One lane of element-wise arithmetic, for the vector unit and the scalar FPU. It computes the
// functions from COPY to DEQUANT of isa/vector.tbl, on any type of up to Bits bits.
//
//   unpack -> multiply -> align and add -> normalise -> round
//   ALU ----------------> add an integer product ---------^
//
// Every function that rounds is computed as one fused x * y + z:
//
//   ADD, SUB  a * 1 + b, a * 1 - b    CONVERT  0 * 1 + a
//   MUL       a * b + 0               QUANT    a * b + c, with the scale b and the zero point c
//   FMA       a * b + c               DEQUANT  (a - c) * b + 0, likewise
//
// SELECT gives a if bit 0 of c is set, otherwise b. Bits above an operand's type are ignored.
//
// It is fully pipelined and never stalls. In Verilator all lanes of a width share one compiled
// body, provided that no module in them has a function call, an assertion or a `unique`. With Bits
// at 32 no value is wider than 64 bits.
module pto_element_lane
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;
#(
    parameter int unsigned Bits = 32  // or 64
) (
    input logic clk_i,
    input logic rst_ni,

    input logic            valid_i,
    input lane_operation_t operation_i,
    input word_t           a_i,
    input word_t           b_i,
    input word_t           c_i,

    // After one cycle, and held until the next: the result, if it neither rounds nor multiplies.
    output word_t          early_o,
    output numeric_flags_t early_flags_o,

    // After LaneLatency cycles, and held until the next.
    output logic           valid_o,
    output word_t          result_o,
    output numeric_flags_t flags_o
);

  localparam data_type_e WidestFloat = Bits == 64 ? TYPE_FP64 : TYPE_FP32;
  localparam element_format_t Widest = ElementFormats[WidestFloat];
  localparam int unsigned Precision = int'(Widest.fraction_bits) + 1;
  localparam int unsigned ProductBits = 2 * Precision;

  // The adder's window is a carry, the product, and room below it for a whole zero point: however
  // large its product, a QUANT that wraps needs the lowest byte of the sum. A product so large that
  // this byte would leave the window is scaled down, which changes neither it nor the clamping.
  localparam int unsigned LowBits = 8;
  localparam int unsigned WindowBits = 1 + ProductBits + LowBits;
  localparam power_t MaxQuantExponent = power_t'(2 * (Fp32FractionBits + 1) - 1 + LowBits);

  typedef logic [Bits-1:0] bits_t;
  typedef logic [ProductBits-1:0] product_t;
  typedef logic [WindowBits-1:0] window_t;
  typedef logic [$clog2(WindowBits)-1:0] shift_t;

  // Bit s describes the operation that entered s cycles ago.
  logic [LaneLatency:1] valid_q;
  logic [LaneLatency-1:1] rounds_q;
  logic rounds;

  vector_function_e vector_function;
  logic source_is_float, sums, converts, quantises, dequantises, multiplies;

  assign vector_function = operation_i.vector_function;
  assign source_is_float = ElementFormats[operation_i.source].is_float;
  assign sums = vector_function inside {FUNCTION_ADD, FUNCTION_SUB};
  assign multiplies = vector_function inside {FUNCTION_MUL, FUNCTION_FMA};
  assign converts = vector_function == FUNCTION_CONVERT;
  assign quantises = vector_function == FUNCTION_QUANT;
  assign dequantises = vector_function == FUNCTION_DEQUANT;
  assign rounds = valid_i
      && (converts || quantises || dequantises || (source_is_float && (sums || multiplies)));

  always_ff @(posedge clk_i) begin
    valid_q  <= rst_ni ? {valid_q[LaneLatency-1:1], valid_i} : '0;
    rounds_q <= rst_ni ? {rounds_q[LaneLatency-2:1], rounds} : '0;
  end

  assign valid_o = valid_q[LaneLatency];

  ////////////
  // Unpack //
  ////////////

  // A DEQUANT's bytes are both signed or both not. Flipping both signs leaves their difference.
  logic [ 7:0] byte_sign;
  logic [15:0] centred;

  assign byte_sign = {operation_i.source == TYPE_S8, 7'b0};
  assign centred   = {8'b0, a_i[7:0] ^ byte_sign} - {8'b0, c_i[7:0] ^ byte_sign};

  unpacked_t x, y, z;
  bits_t x_significand, y_significand, z_significand;

  pto_element_unpack #(
      .Bits(Bits)
  ) u_x (
      .clk_i,
      .enable_i     (rounds),
      .data_type_i  (dequantises || converts ? TYPE_S16 : operation_i.source),
      .element_i    (converts ? '0 : dequantises ? bits_t'(centred) : bits_t'(a_i)),
      .number_o     (x),
      .significand_o(x_significand)
  );

  pto_element_unpack #(
      .Bits(Bits)
  ) u_y (
      .clk_i,
      .enable_i     (rounds),
      .data_type_i  (sums || converts ? TYPE_U8 : dequantises ? TYPE_FP32 : operation_i.source),
      .element_i    (sums || converts ? bits_t'(1) : bits_t'(b_i)),
      .number_o     (y),
      .significand_o(y_significand)
  );

  pto_element_unpack #(
      .Bits(Bits)
  ) u_z (
      .clk_i,
      .enable_i(rounds),
      .data_type_i(quantises ? operation_i.destination : operation_i.source),
      .element_i(converts ? bits_t'(a_i) : sums ? bits_t'(b_i)
          : quantises || vector_function == FUNCTION_FMA ? bits_t'(c_i) : '0),
      .number_o(z),
      .significand_o(z_significand)
  );

  bits_t alu_result;

  pto_element_alu #(
      .Bits(Bits)
  ) u_alu (
      .clk_i,
      .enable_i(valid_i && !rounds),
      .operation_i,
      .a_i     (bits_t'(a_i)),
      .b_i     (bits_t'(b_i)),
      .c_i     (bits_t'(c_i)),
      .result_o(alu_result),
      .flags_o (early_flags_o)
  );

  assign early_o = word_t'(alu_result);

  lane_operation_t operation_q;
  logic integer_product_q;
  bits_t a_q, b_q;

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      operation_q <= operation_i;
      integer_product_q <= multiplies && !source_is_float;
      a_q <= bits_t'(a_i);
      b_q <= bits_t'(b_i);
    end
  end

  //////////////
  // Multiply //
  //////////////

  typedef struct packed {
    round_control_t control;
    number_class_e  number_class;
    logic           product_leads;
    logic           subtract;
    logic           sign;           // of the larger term
    power_t         exponent;       // of the window's lowest bit
    shift_t         shift;          // aligns the smaller term
  } add_setup_t;

  add_setup_t setup_q;
  product_t product_q;
  bits_t addend_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[1]) begin
      automatic bits_t left = rounds_q[1] ? x_significand >> (Bits - Precision) : a_q;
      automatic bits_t right = rounds_q[1] ? y_significand >> (Bits - Precision) : b_q;
      if (rounds_q[1] || integer_product_q) product_q <= product_t'(left) * product_t'(right);
      else product_q <= '0;
      addend_q <= rounds_q[1] ? z_significand : alu_result;
    end

    if (rounds_q[1]) begin
      automatic vector_function_e op = operation_q.vector_function;
      automatic logic from_float = ElementFormats[operation_q.source].is_float;
      automatic logic to_integer = !ElementFormats[operation_q.destination].is_float;
      automatic logic product_sign = x.sign ^ y.sign;
      automatic logic addend_sign = z.sign ^ (op == FUNCTION_SUB);
      automatic logic product_zero = x.zero || y.zero;
      automatic logic [3:0] factor_classes = 4'b1 << x.number_class | 4'b1 << y.number_class;
      automatic logic [3:0] classes = factor_classes | 4'b1 << z.number_class;
      automatic logic product_infinite = factor_classes[NUMBER_INFINITE];
      automatic logic addend_infinite = z.number_class == NUMBER_INFINITE;
      automatic power_t product_exponent = x.exponent + y.exponent + power_t'(1);  // of its top bit
      automatic power_t distance;
      automatic add_setup_t setup;

      setup.control = '{
          data_type: operation_q.destination,
          rounding: operation_q.rounding,
          saturate: operation_q.saturate,
          modular: op inside {FUNCTION_QUANT, FUNCTION_DEQUANT} || (to_integer && !from_float)
      };
      // TCVT to an integer truncates unless it is told otherwise.
      if (op == FUNCTION_CONVERT && to_integer && operation_q.rounding == ROUND_RNONE) begin
        setup.control.rounding = ROUND_RTZ;
      end

      // An absent term takes the other's sign, so that a zero result keeps its sign.
      if (op == FUNCTION_CONVERT) product_sign = addend_sign;
      if (op inside {FUNCTION_MUL, FUNCTION_DEQUANT}) addend_sign = product_sign;
      if (op == FUNCTION_QUANT && product_exponent > MaxQuantExponent) begin
        product_exponent = MaxQuantExponent;
      end

      distance = product_exponent - z.exponent;
      setup.product_leads = !product_zero && (z.zero || distance > 0);
      if (classes[NUMBER_INFINITE]) setup.product_leads = product_infinite;
      if (distance < 0) distance = -distance;
      setup.shift = distance >> $bits(shift_t) != '0 ? '1 : shift_t'(distance);
      setup.subtract = product_sign != addend_sign;
      setup.sign = setup.product_leads ? product_sign : addend_sign;
      setup.exponent = (setup.product_leads ? product_exponent : z.exponent)
          - power_t'(WindowBits - 2);

      // The ISA makes opposite infinities invalid even where the product is of an infinity and a
      // quiet NaN.
      if (classes[NUMBER_SIGNALLING_NAN]
          || (product_infinite && (product_zero || (addend_infinite && setup.subtract)))) begin
        setup.number_class = NUMBER_SIGNALLING_NAN;
      end else if (classes[NUMBER_QUIET_NAN]) begin
        setup.number_class = NUMBER_QUIET_NAN;
      end else begin
        setup.number_class = classes[NUMBER_INFINITE] ? NUMBER_INFINITE : NUMBER_FINITE;
      end
      setup_q <= setup;
    end
  end

  ///////////////////
  // Align and add //
  ///////////////////

  add_setup_t added_q;
  window_t magnitude_q;

  always_ff @(posedge clk_i) begin
    if (rounds_q[2]) begin
      automatic window_t product = window_t'(product_q) << LowBits;
      automatic window_t addend = window_t'(addend_q) << (WindowBits - 1 - Bits);
      automatic window_t leader = setup_q.product_leads ? product : addend;
      automatic window_t other = setup_q.product_leads ? addend : product;
      automatic window_t total;
      automatic logic negative;
      automatic add_setup_t added = setup_q;

      other = (other >> setup_q.shift) | window_t'((other & ~('1 << setup_q.shift)) != '0);
      total = setup_q.subtract ? leader - other : leader + other;
      negative = setup_q.subtract && total[WindowBits-1];
      if (setup_q.subtract && setup_q.number_class == NUMBER_FINITE) begin
        added.sign = total == '0 ? setup_q.control.rounding == ROUND_RTM : setup_q.sign ^ negative;
      end
      added_q <= added;
      magnitude_q <= negative ? -total : total;
    end
  end

  ///////////
  // Round //
  ///////////

  bits_t rounded;
  numeric_flags_t rounded_flags;

  pto_element_round #(
      .Bits         (Bits),
      .MagnitudeBits(WindowBits)
  ) u_round (
      .clk_i,
      .step_i     (rounds_q[3+:RoundLatency]),
      .control_i  (added_q.control),
      .class_i    (added_q.number_class),
      .sign_i     (added_q.sign),
      .magnitude_i(magnitude_q),
      .exponent_i (added_q.exponent),
      .flags_i    ('0),
      .result_o   (rounded),
      .flags_o    (rounded_flags)
  );

  // Results that bypass the rounder are delayed to match it.
  typedef struct packed {
    logic  invalid;
    bits_t bits;
  } bypass_t;

  bit_count_t size_q;
  logic invalid_q, was_rounded_q;
  bypass_t summed_q, waiting_q, finished_q;

  always_ff @(posedge clk_i) begin
    if (valid_q[1]) begin
      size_q <= ElementFormats[operation_q.source].size;
      invalid_q <= early_flags_o[FLAG_NV];
    end
    if (valid_q[2]) summed_q <= {invalid_q, (bits_t'(product_q) + addend_q) & ~('1 << size_q)};
    if (valid_q[3]) waiting_q <= summed_q;
    if (valid_q[4]) begin
      finished_q <= waiting_q;
      was_rounded_q <= rounds_q[4];
    end
  end

  assign result_o = was_rounded_q ? word_t'(rounded) : word_t'(finished_q.bits);
  assign flags_o  = was_rounded_q ? rounded_flags : finished_q.invalid ? Invalid : '0;

endmodule
