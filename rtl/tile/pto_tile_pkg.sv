// The ports of the tile store and the Shared store, and the interleaving of their banks.
package pto_tile_pkg;
  import pto_config_pkg::*;
  import pto_pkg::*;

  // The read ports of the tile store, highest priority first, after the CUBE's.
  localparam int unsigned StoreRead = CubeReads;
  localparam int unsigned MoveRead = StoreRead + 1;
  localparam int unsigned VectorRead = MoveRead + 1;
  localparam int unsigned DescriptorRead = VectorRead + (HasVector ? VectorReads : 0);
  localparam int unsigned TileReaders = DescriptorRead + 1;

  // Twice the PEs, so that PEs that read consecutive two-word rows do not conflict.
  localparam int unsigned SharedBanks = Cooperates ? 2 * NumPe : 1;

  // An array is copied by Verilator at each module boundary in every cycle, unless both sides
  // declare it with the same typedef.
  typedef tile_read_t tile_reads_t[TileReaders];
  typedef port_data_t tile_words_t[TileReaders];
  typedef port_data_t cube_words_t[CubeReads];
  typedef port_data_t vector_words_t[VectorReads];
  typedef tile_write_t tile_writes_t[TileWriters];
  typedef port_data_t shared_words_t[NumPe];
  typedef tile_write_t shared_writes_t[NumPe];

  // Numbers the words of the four rings, interleaved word by word, which needs no multiplier.
  // Consecutive numbers go to consecutive banks. Wrapping an offset does not change its bank.
  function automatic int unsigned local_word(tile_addr_t address);
    return 32'(address[OffsetBits-1:0]) / PortBytes * Hands |
        32'(address[OffsetBits+:$clog2(Hands)]);
  endfunction

endpackage
