// Replaces the elements of a piece that lie outside the tile's valid rows and columns with the pad
// value. It is combinational; valid_i only spares the simulator the work.
module pto_pad
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
(
    input  logic       valid_i,
    input  piece_t     piece_i,
    input  port_data_t rows_i,
    output port_data_t rows_o
);

  typedef logic [BankBits-1:0] bank_data_t;

  bank_data_t value;

  function automatic bank_data_t padding();
    data_type_info_t info = data_type_info(piece_i.data_type);
    bank_data_t element = '0;
    if (piece_i.pad == PAD_MAX) element = bank_data_t'(info.pad_max);
    if (piece_i.pad == PAD_MIN) element = bank_data_t'(info.pad_min);
    case (piece_i.element_log2)
      0: return {BankBits / 4{element[3:0]}};
      1: return {BankBits / 8{element[7:0]}};
      2: return {BankBits / 16{element[15:0]}};
      default: return element;
    endcase
  endfunction

  function automatic bank_data_t padded(piece_extent_t i, bank_data_t data);
    piece_extent_t row = i >> piece_i.place.run_log2;
    piece_extent_t bank = i & ~(piece_extent_t'('1) << piece_i.place.run_log2);
    piece_extent_t whole_banks = piece_i.nibbles >> BankLog2;
    bank_data_t outside = '0;
    if (row >= piece_i.rows || bank > whole_banks) outside = '1;
    else if (bank == whole_banks) outside = bank_data_t'('1) << 4 * piece_i.nibbles[BankLog2-1:0];
    return data & ~outside | value & outside;
  endfunction

  always_comb begin
    value  = '0;
    rows_o = rows_i;
    if (valid_i && piece_i.padded) begin
      value = padding();
      for (int unsigned i = 0; i < StagingBanks; i++) begin
        rows_o[i*BankBits+:BankBits] = padded(piece_extent_t'(i), rows_i[i*BankBits+:BankBits]);
      end
    end
  end

endmodule
