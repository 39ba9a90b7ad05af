// Addresses the elements that the current step uses at the walker's position, and reads those that
// are sources, through three readers that share one port. The index is read first, since the data's
// address may depend on it.
module pto_arrange_operands
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_arrange_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input vector_t       command_i,
    input logic          start_i,
    input logic          valid_i,
    input arrange_step_t step_i,
    input position_t     position_i,
    input extent_t       ranked_i,    // the column that sorting gives this position
    input extent_t       merged_i,    // elements that a merge has taken from its left list

    // The values are valid with valid_o.
    output logic         valid_o,
    output vector_tile_t data_tile_o,
    output word_t        data_o,
    output word_t        index_o,      // extended as its type says
    output word_t        other_o,
    output logic         has_data_o,   // in a merge, a list that has run out has none
    output logic         has_other_o,
    output element_ref_t target_o,

    output logic       tile_read_valid_o,
    input  logic       tile_read_ready_i,
    output tile_addr_t tile_read_address_o,
    input  port_data_t tile_read_data_i
);

  element_ref_t index_element, data_element, other_element;
  position_t data_at, other_at;
  vector_tile_t other_tile;
  word_t raw_index;
  logic has_index, index_missing, data_missing, other_missing;
  logic index_read, data_read, other_read;
  tile_addr_t index_address, data_address, other_address;

  function automatic vector_tile_t tile_of(role_e role);
    return role inside {SRC0, SRC1, SRC2} ? command_i.source[role[1:0]] : command_i.destination[0];
  endfunction

  function automatic position_t position_of(place_e place);
    extent_t row = position_i.row, column = position_i.column;
    case (place)
      OFFSET:
      return '{row + extent_t'(command_i.scalar[0]), column + extent_t'(command_i.scalar[1])};
      BESIDE: return '{row, column + command_i.source[0].columns};
      MIRRORED: return '{column, row};
      INDEXED: return '{extent_t'(raw_index), column};
      RANKED: return '{row, ranked_i};
      LEFT: return '{row, merged_i};
      RIGHT: return '{row, column - merged_i};
      // Each row of U16 has a prefix of its own; all rows of U32 have the same.
      FILTER: return '{command_i.source[0].data_type == TYPE_U16 ? row : column, '0};
      default: return position_i;
    endcase
  endfunction

  function automatic word_t extended(word_t index, vector_tile_t tile);
    data_type_info_t info = data_type_info(tile.data_type);
    word_t mask = element_mask(info.bits_log2);
    return info.kind == KIND_SIGNED && index > mask >> 1 ? index | ~mask : index;
  endfunction

  assign has_index = valid_i && step_i.index != NONE;

  always_comb begin
    index_element = '0;
    if (has_index) index_element = element_at(tile_of(step_i.index), position_i);
  end

  always_comb begin
    index_o = '0;
    if (has_index) index_o = extended(raw_index, tile_of(step_i.index));
  end

  always_comb begin
    {data_at, other_at, other_tile} = '0;
    {data_tile_o, data_element, other_element, target_o, has_data_o, has_other_o} = '0;
    if (valid_i) begin
      data_at = position_of(step_i.from);
      other_at = position_of(step_i.from == LEFT ? RIGHT : HERE);
      other_tile = tile_of(step_i.other);
      data_tile_o = tile_of(step_i.data);
      data_element = element_at(data_tile_o, data_at);
      other_element = element_at(other_tile, other_at);
      has_data_o = step_i.from != NOWHERE
          && (step_i.from != LEFT || data_at.column != data_tile_o.columns);
      has_other_o = step_i.other != NONE && other_at.column != other_tile.columns;
      target_o =
          element_at(command_i.destination[step_i.action==DO_NUMBER], position_of(step_i.to));
      if (step_i.region == OVER_WORDS) begin
        target_o.offset = bit_offset_t'(position_i.column) << PortBitsLog2;
      end
    end
  end

  pto_arrange_reader u_index (
      .clk_i,
      .rst_ni,
      .invalidate_i       (start_i),
      .request_i          (has_index),
      .element_i          (index_element),
      .stall_o            (index_missing),
      .value_o            (raw_index),
      .tile_read_valid_o  (index_read),
      .tile_read_ready_i,
      .tile_read_address_o(index_address),
      .tile_read_data_i
  );

  pto_arrange_reader u_data (
      .clk_i,
      .rst_ni,
      .invalidate_i       (start_i),
      .request_i          (has_data_o && !index_missing),
      .element_i          (data_element),
      .stall_o            (data_missing),
      .value_o            (data_o),
      .tile_read_valid_o  (data_read),
      .tile_read_ready_i,
      .tile_read_address_o(data_address),
      .tile_read_data_i
  );

  pto_arrange_reader u_other (
      .clk_i,
      .rst_ni,
      .invalidate_i       (start_i),
      .request_i          (has_other_o),
      .element_i          (other_element),
      .stall_o            (other_missing),
      .value_o            (other_o),
      .tile_read_valid_o  (other_read),
      .tile_read_ready_i  (tile_read_ready_i && !index_read && !data_read),
      .tile_read_address_o(other_address),
      .tile_read_data_i
  );

  assign tile_read_valid_o = index_read || data_read || other_read;
  assign tile_read_address_o =
      index_read ? index_address : data_read ? data_address : other_address;
  assign valid_o = valid_i && !index_missing && !data_missing && !other_missing;

endmodule
