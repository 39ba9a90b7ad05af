// Tile addresses map one-to-one to words of RAM, however a tile wraps round its ring: a read that
// is taken returns the last write to its word, whatever the other ports do. The proof follows the
// lowest nibble of one word, Local or Shared, and one reader. The solver picks them.
`include "proof.svh"

module tile_store_proof
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic       [TileReaders-1:0]      read_valid_i,
    input tile_addr_t                        read_address_i [TileReaders],
    input logic       [TileWriters-1:0]      write_valid_i,
    input tile_addr_t                        write_address_i[TileWriters],
    input logic       [TileWriters-1:0]      strobe_i,
    input logic       [TileWriters-1:0][3:0] nibble_i
);
  `PROOF_STARTS_IN_RESET

  localparam int unsigned Latency = 1 + (CutPaths ? ReadStages : 0);

  logic [TileReaders-1:0] read_ready_o;
  logic [TileWriters-1:0] write_ready_o;
  tile_words_t read_data_o;
  tile_writes_t write_i;
  logic shared_read_ready_i, shared_write_valid_o, shared_write_ready_i;
  tile_read_t read_i[TileReaders], shared_read_o;
  port_data_t  shared_read_data_i;
  tile_write_t shared_write_o;

  pto_tile_store u_store (.*);

  shared_words_t shared_words;
  assign shared_read_data_i = shared_words[0];

  pto_shared_store u_shared (
      .clk_i,
      .rst_ni,
      .read_i       ('{shared_read_o}),
      .read_ready_o (shared_read_ready_i),
      .read_data_o  (shared_words),
      .write_valid_i(shared_write_valid_o),
      .write_ready_o(shared_write_ready_i),
      .write_i      ('{shared_write_o})
  );

  typedef struct packed {
    logic [RegionBits-1:0] region;
    logic [OffsetBits-1:0] offset;
  } place_t;

  function automatic logic exists(place_t place);
    if (32'(place.region) == SharedRegion) return 32'(place.offset) < SharedBytes;
    return 32'(place.region) < Hands && 32'(place.offset) < RingBytes + MaxTileBytes;
  endfunction

  function automatic place_t word_of(place_t place);
    if (32'(place.region) < Hands && 32'(place.offset) >= RingBytes) place.offset -= RingBytes;
    return place >> $clog2(PortBytes);
  endfunction

  typedef struct packed {
    logic       known;
    logic [3:0] nibble;
  } value_t;

  place_t followed_q;
  logic [$clog2(TileReaders)-1:0] reader_q;
  value_t value_q, previous_q;
  value_t [Latency-1:0] expected_q;
  logic read, reads_word;

  assign reads_word = word_of(read_address_i[reader_q]) == word_of(followed_q);
  assign read = read_valid_i[reader_q] && read_ready_o[reader_q] && reads_word;

  always_ff @(posedge clk_i) begin
    automatic logic written = 1'b0;
    {followed_q, reader_q, previous_q} <= {followed_q, reader_q, value_q};
    foreach (write_valid_i[port]) begin
      automatic logic writes_word = word_of(write_address_i[port]) == word_of(followed_q);
      if (write_valid_i[port] && write_ready_o[port] && strobe_i[port] && writes_word) begin
        value_q <= '{1'b1, nibble_i[port]};
        written = 1'b1;
      end
    end
    expected_q <= {expected_q, value_q.known && read && !written, value_q.nibble};
    if (!rst_ni) {value_q, previous_q, expected_q} <= '0;
  end

  for (genvar port = 0; port < TileReaders; port++) begin : gen_readers
    assign read_i[port] = '{read_valid_i[port], read_address_i[port]};
  end

  for (genvar port = 0; port < TileWriters; port++) begin : gen_writers
    assign write_i[port] = '{write_address_i[port], strobe_i[port], nibble_i[port]};
    `ASSUME(WritesATile, exists(write_address_i[port]))
  end

  `ASSUME(FollowsATile, exists(followed_q) && 32'(reader_q) < TileReaders)
  `ASSUME(ReadsATile, exists(read_address_i[reader_q]))

  value_t expected, stored;
  logic is_shared;
  int unsigned index;  // of the followed word in its Local bank

  assign expected = expected_q[Latency-1];
  assign stored = CutPaths ? previous_q : value_q;
  assign index = 32'(u_store.gen_banks[0].u_bank.index_of(followed_q));
  assign is_shared = 32'(followed_q.region) == SharedRegion;

  `PROVE(ReadsTheLastWrite, !expected.known || read_data_o[reader_q][3:0] == expected.nibble)
  `PROVE(WordExists, is_shared || index < u_store.gen_banks[0].u_bank.Words)
  `PROVE(ServesSomeReader, read_valid_i == '0 || (read_valid_i & read_ready_o) != '0)
  `PROVE(ServesSomeWriter, write_valid_i == '0 || (write_valid_i & write_ready_o) != '0)

  `REACH(ReadsAShared, expected.known && is_shared)
  `REACH(ReadsAcrossTheFold,
         value_q.known && read && read_address_i[reader_q] > followed_q + PortBytes)
  `REACH(ReadsALocal, expected.known && !is_shared && 32'(reader_q) == TileReaders - 1)

  // Each RAM keeps the word that the followed address would have in it.
  for (genvar bank = 0; bank < TileBanks; bank++) begin : gen_banks
    `ASSUME(KeepsItsWord, u_store.gen_banks[bank].u_bank.u_ram.index_q == index)
    `LEMMA(Stored, !(stored.known && u_store.target_of(followed_q) == bank)  // it is in this bank
           || u_store.gen_banks[bank].u_bank.u_ram.word_q[0] == stored.nibble)
  end

  // With one PE the Shared pool is one bank.
  `ASSUME(KeepsItsSharedWord,
          !is_shared || u_shared.gen_banks[0].u_bank.u_ram.index_q == followed_q.offset / PortBytes)
  `LEMMA(StoredShared, !(stored.known && is_shared)  // it is in the Shared pool
         || u_shared.gen_banks[0].u_bank.u_ram.word_q[0] == stored.nibble)

endmodule
