// CELL addressing is one-to-one: no two elements of a CUBE tile share a nibble, all lie in the
// CELLs that the tile needs, and the CUBE reads each where post-processing writes it. The design's
// own functions are called, on every layout, element width and shape that fits a tile.
`include "proof.svh"

module cell_proof
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // A line is a row of A or D, or a column of B. Terms run along it.
    input layout_e             layout_i,
    input nibbles_log2_t       width_i,
    input extent_t             k_i,
    input extent_t       [1:0] line_i,
    input extent_t       [1:0] term_i
);
  `PROOF_STARTS_IN_RESET

  localparam int unsigned CellNibbles = 2 * CellBytes;
  localparam int unsigned TileCells = MaxTileBytes / CellBytes;

  fetch_t fetch;

  always_comb begin
    fetch = '0;
    {fetch.data.layout, fetch.data.width, fetch.k} = {layout_i, width_i, k_i};
  end

  pto_cube_walker u_walker (
      .fetch_valid_i(1'b1),
      .fetch_i      (fetch)
  );

  pto_post_intake u_intake ();

  logic n8, m16, swizzled;
  int unsigned strip_log2, across;  // nibbles of a line in one CELL; CELLs along a line
  int unsigned read[2], written[2], needed[2];

  assign n8 = layout_i == LAYOUT_CUBE_N8;
  assign m16 = layout_i == LAYOUT_CUBE_M16;
  assign swizzled = m16 && width_i == '0;
  assign strip_log2 = $clog2(CellNibbles) - (n8 ? $clog2(8) : m16 ? $clog2(16) : $clog2(32));
  assign across = (((32'(k_i) << width_i) - 1) >> strip_log2) + 1;

  for (genvar i = 0; i < 2; i++) begin : gen_elements
    // The walk reads a strip at a time. The place within it is the specification's.
    always_comb begin
      automatic extent_t in_strip = (term_i[i] << width_i) & ~('1 << strip_log2);
      automatic extent_t first = term_i[i] - (in_strip >> width_i);
      read[i] =
          32'(u_walker.offset_of(fetch.data, line_i[i], first, u_walker.next_request().n8_cells));
      read[i] += swizzled ? 32'({in_strip[2], in_strip[3], in_strip[1:0]}) : 32'(in_strip);
    end

    always_comb begin
      automatic pto_post_pkg::d_place_t place = '0;
      place.m16 = m16;
      place.bits_log2 = 3'(width_i) + 3'($clog2(4));
      place = u_intake.place_of(place, line_i[i], term_i[i], 1'b0);
      written[i] = 2 * 32'(place.address) + 32'(place.nibble);
    end

    assign needed[i] = (n8 ? 32'(line_i[i][8:3]) + 1 : 1) * 32'(across[6:0]);

    `ASSUME(IsAnElement, term_i[i] < k_i && 32'(line_i[i]) < (n8 ? 8 * TileCells : m16 ? 16 : 32))
    `ASSUME(FitsATile, across <= TileCells && needed[i] <= TileCells)
  end

  `ASSUME(IsACubeLayout, layout_i inside {LAYOUT_CUBE_M16, LAYOUT_CUBE_M32, LAYOUT_CUBE_N8})

  logic same_element;
  assign same_element = line_i[0] == line_i[1] && term_i[0] == term_i[1];

  `PROVE(ElementsAreApart, same_element || read[0] >> width_i != read[1] >> width_i)
  `PROVE(ElementsAreAligned, read[0] >> width_i << width_i == read[0])
  `PROVE(ElementsAreInside, read[0] < needed[0] * CellNibbles)
  `PROVE(ReadWhereWritten, n8 || read[0] == written[0])

  `REACH(LastNibbleOfN8, n8 && read[0] == 2 * MaxTileBytes - 1 && line_i[0] > 8 && across > 1)
  `REACH(LastNibbleOfM16, swizzled && read[0] == 2 * MaxTileBytes - 1 && !same_element)

endmodule
