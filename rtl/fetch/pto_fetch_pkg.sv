// The units of instruction fetch, and the instruction that it delivers to the decoder.
package pto_fetch_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;

  // Instructions consist of 16-bit parcels. A chunk is an aligned 64 bits, the longest instruction.
  localparam int unsigned ParcelBits = 16;
  localparam int unsigned ChunkParcels = $bits(word_t) / ParcelBits;
  localparam int unsigned ChunkShift = $clog2($bits(word_t) / 8);

  typedef logic [$clog2(ChunkParcels+1)-1:0] parcels_t;

  typedef struct packed {
    rule_e    rule;     // why it could not be fetched, or RULE_NONE
    parcels_t parcels;
    word_t    word;     // zero beyond its parcels
  } fetched_t;

endpackage
