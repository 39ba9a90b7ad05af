// A Yosys technology map that makes each unsigned comparison the carry out of one subtraction. Left
// to itself, Yosys builds half of them as "less or equal", with a tree of LUTs for the equality.
// Against a constant, LUTs alone are smaller than a carry chain.
(* techmap_celltype = "$lt $le $gt $ge" *)
module compare_by_carry (A, B, Y);
  parameter _TECHMAP_CELLTYPE_ = "";
  parameter _TECHMAP_CONSTMSK_A_ = 0, _TECHMAP_CONSTMSK_B_ = 0;
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;

  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  localparam Width = A_WIDTH > B_WIDTH ? A_WIDTH : B_WIDTH;
  localparam Swapped = _TECHMAP_CELLTYPE_ == "$le" || _TECHMAP_CELLTYPE_ == "$gt";
  localparam Strict = _TECHMAP_CELLTYPE_ == "$lt" || _TECHMAP_CELLTYPE_ == "$gt";

  wire _TECHMAP_FAIL_ = A_SIGNED || B_SIGNED;
  wire [Width-1:0] left = Swapped ? B : A, right = Swapped ? A : B;
  wire [Width-1:0] carries, unused_xor, unused_difference;

  if (&_TECHMAP_CONSTMSK_A_ || &_TECHMAP_CONSTMSK_B_) begin
    \$lcu #(.WIDTH(Width)) in_luts (.P(left ^ ~right), .G(left & ~right), .CI(1'b1), .CO(carries));
  end else begin
    \$alu #(
        .A_SIGNED(0), .B_SIGNED(0), .A_WIDTH(Width), .B_WIDTH(Width), .Y_WIDTH(Width)
    ) in_a_chain (
        .A(left), .B(right), .BI(1'b1), .CI(1'b1),
        .CO(carries), .X(unused_xor), .Y(unused_difference)
    );
  end

  assign Y = Strict ? !carries[Width-1] : carries[Width-1];
endmodule
