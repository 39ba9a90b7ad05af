// Permutes the elements of a piece from row order into the order of a tile-store word, or back if
// ToWord is clear. If the piece is only part of a word, the rest of the result repeats that part.
// It is combinational.
module pto_shuffle
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
#(
    parameter bit ToWord = 1'b1
) (
    input  logic       valid_i,
    input  piece_t     piece_i,
    input  port_data_t data_i,
    output port_data_t data_o
);

  localparam int unsigned PortBits = 8 * PortBytes;
  localparam int unsigned M16RowBits = 8 * CellBytes / 16;

  // The element of data_i that becomes element i of data_o. A word has its columns end to end.
  function automatic int unsigned transposed(int unsigned i, int unsigned bits);
    int unsigned cell_rows = N8ColumnBits / bits;
    int unsigned columns = BankBits / bits > N8WordColumns ? BankBits / bits : N8WordColumns;
    int unsigned rows = PortBits / bits / columns;
    int unsigned groups = cell_rows / rows;
    if (ToWord) begin
      return i % rows * columns | 32'(piece_i.step) % groups * N8WordColumns | i / cell_rows;
    end
    return i % N8WordColumns * cell_rows | 32'(piece_i.group) % groups * rows | i / columns;
  endfunction

  always_comb begin
    data_o = '0;
    if (valid_i) begin
      unique case (piece_i.shuffle)
        SHUFFLE_NONE: data_o = data_i;
        SHUFFLE_NIBBLES: begin
          data_o = (data_i & {PortBytes{8'h0f}}) << 4 | (data_i & {PortBytes{8'hf0}}) >> 4;
        end
        SHUFFLE_M16: begin
          for (int unsigned row = 0; row < PortBits; row += M16RowBits) begin
            data_o[row+:M16RowBits] = {
              data_i[row+48+:16], data_i[row+16+:16], data_i[row+32+:16], data_i[row+:16]
            };
          end
        end
        SHUFFLE_TRANSPOSE: begin
          case (piece_i.element_log2)
            0:
            for (int i = 0; i < PortBits / 4; i++) begin
              data_o[4*i+:4] = data_i[4*transposed(i, 4)+:4];
            end
            1:
            for (int i = 0; i < PortBits / 8; i++) begin
              data_o[8*i+:8] = data_i[8*transposed(i, 8)+:8];
            end
            2:
            for (int i = 0; i < PortBits / 16; i++) begin
              data_o[16*i+:16] = data_i[16*transposed(i, 16)+:16];
            end
            default:
            for (int i = 0; i < PortBits / 32; i++) begin
              data_o[32*i+:32] = data_i[32*transposed(i, 32)+:32];
            end
          endcase
        end
      endcase
    end
  end

endmodule
