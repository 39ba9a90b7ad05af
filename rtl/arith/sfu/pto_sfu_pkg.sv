// The latency of pto_exp, and the records that pass between the stages of pto_sfu.
package pto_sfu_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_element_pkg::*;

  // Cycles from an input of pto_exp to its output.
  localparam int unsigned ExpStages = 5;
  localparam int unsigned ExpLatency = UnpackLatency + ExpStages + RoundLatency;

  // Whether pto_exp computes a special function; pto_sfu computes the others.
  function automatic logic is_pipelined(vector_function_e vector_function, data_type_e data_type);
    return vector_function inside {FUNCTION_EXP, FUNCTION_EXP_DIF} && data_type != TYPE_FP64;
  endfunction

  localparam int unsigned OperandBits = $bits(word_t);

  // An unpacked element, with the leading one at the top of its significand.
  typedef struct packed {
    unpacked_t number;
    word_t     significand;
  } sfu_operand_t;

  // A result before it is rounded: if finite, magnitude * 2^exponent.
  typedef struct packed {
    number_class_e number_class;  // a signalling NaN is an invalid operation
    logic          pole;          // an exact infinity from finite operands: DZ
    logic          sign;
    power_t        exponent;
    word_t         magnitude;
  } unrounded_t;

  // The inputs of pto_sfu_divider. REM takes a step for each power of two between its operands.
  typedef logic [$bits(power_t)-2:0] iterations_t;
  typedef struct packed {
    logic        root;
    iterations_t steps;
    word_t       remainder;  // below the divisor; zero for a root
    word_t       stream;     // the dividend's later bits, or the radicand, from the top
    word_t       divisor;
  } division_t;

endpackage
