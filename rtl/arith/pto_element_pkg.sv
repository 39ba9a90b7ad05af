// The interfaces of the element lane and its stages: the operation that a lane performs, an
// unpacked number, and the rounder's controls.
package pto_element_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;

  // Cycles from an enabled input to its output.
  localparam int unsigned UnpackLatency = 1;
  localparam int unsigned RoundLatency = 2;
  localparam int unsigned LaneLatency = UnpackLatency + 2 + RoundLatency;

  typedef struct packed {
    vector_function_e vector_function;
    data_type_e       source;
    data_type_e       destination;      // differs only in conversions and a widening floating SUB
    rounding_e        rounding;         // ROUND_RNONE is the function's default
    logic             saturate;
    comparison_e      comparison;
  } lane_operation_t;

  // An unpacked element, but for its significand, whose width varies.
  typedef struct packed {
    number_class_e number_class;
    logic          zero;
    logic          sign;          // clear for a NaN
    power_t        exponent;      // of the leading one
  } unpacked_t;

  typedef struct packed {
    data_type_e data_type;
    rounding_e  rounding;   // ROUND_RNONE rounds as ROUND_RNE
    logic       saturate;
    // The range rules of TQUANT, TDEQUANT and conversions between integers, in place of those of
    // IEEE 754: an integer wraps or clamps without a flag, and a float overflows to an infinity in
    // every rounding mode.
    logic       modular;
  } round_control_t;

endpackage
