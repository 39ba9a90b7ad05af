// Bit fields and concatenation. One cycle moves the bits into place through a funnel shifter, and
// the next masks or counts them.
module pto_bit_field
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,

    input  logic         run_i,
    input  instruction_t instruction_i,
    input  word_t        left_i,
    input  word_t        right_i,
    output step_t        step_o
);

  typedef enum logic [1:0] {
    PHASE_SHIFT,
    PHASE_FIRST,  // writes Dst, while the shifter makes the upper half of a concatenation
    PHASE_SECOND
  } phase_e;

  phase_e phase_q;
  decoded_t decoded;
  action_e action;
  word_t moved_q, mask_q;

  assign decoded = instruction_i.decoded;
  assign action  = decoded.info.action;

  function automatic word_t funnel(logic upper);
    logic [2*WordBits-1:0] bits = {left_i, left_i};
    logic [$bits(decoded.shift):0] amount = {1'b0, decoded.shift};
    if (action == ACTION_INSERT) begin
      bits   = {right_i, right_i};
      amount = $bits(amount)'(WordBits) - amount;
    end else if (action == ACTION_CONCAT) begin
      bits = decoded.info.word ? {word_t'(0), left_i[HalfBits-1:0], right_i[HalfBits-1:0]} :
                                 {left_i, right_i};
      if (upper) amount += $bits(amount)'(decoded.info.word ? HalfBits : WordBits);
    end
    return word_t'(bits >> amount);
  endfunction

  // The field where it lies in Left, for those that change it there; otherwise from bit 0.
  function automatic word_t mask();
    logic in_place = action inside {ACTION_CLEAR_BITS, ACTION_SET_BITS, ACTION_INSERT};
    bit_index_t first = in_place ? bit_index_t'(decoded.shift) : '0;
    bit_index_t last = action == ACTION_INSERT ? field_last_bit(instruction_i.fetched.word) :
                                                 first + decoded.width;
    word_t from_first = word_t'('1) << first;
    word_t to_last = word_t'('1) >> ~last;
    return first <= last ? from_first & to_last : from_first | to_last;
  endfunction

  // The bits of the field that a counting action counts.
  function automatic word_t counted(word_t field);
    word_t smeared = field;
    if (action == ACTION_COUNT_ONES) return field;
    for (int unsigned span = 1; span < WordBits; span *= 2) begin
      smeared |= action == ACTION_COUNT_LEADING ? smeared >> span : smeared << span;
    end
    return ~smeared & mask_q;
  endfunction

  // A field that is not whole bytes reverses to zero.
  function automatic word_t reversed(word_t field);
    word_t swapped;
    for (int unsigned i = 0; i < WordBytes; i++) swapped[8*i+:8] = field[WordBits-8*(i+1)+:8];
    return decoded.width[2:0] == '1 ? swapped >> {~decoded.width[5:3], 3'b0} : '0;
  endfunction

  function automatic word_t result();
    word_t field = moved_q & mask_q;
    case (action)
      ACTION_CONCAT: return moved_q;
      ACTION_EXTRACT: return decoded.info.is_signed && moved_q[decoded.width] ? field | ~mask_q : field;
      ACTION_CLEAR_BITS: return left_i & ~mask_q;
      ACTION_SET_BITS: return left_i | mask_q;
      ACTION_INSERT: return left_i & ~mask_q | field;
      ACTION_REVERSE: return reversed(field);
      default: return word_t'($countones(counted(field)));
    endcase
  endfunction

  always_ff @(posedge clk_i) begin
    if (run_i) begin
      moved_q <= funnel(phase_q == PHASE_FIRST);
      mask_q  <= mask();
      phase_q <= phase_q == PHASE_SHIFT ? PHASE_FIRST : PHASE_SECOND;
    end else begin
      phase_q <= PHASE_SHIFT;
    end
  end

  always_comb begin
    step_o = '0;
    if (run_i && phase_q != PHASE_SHIFT) begin
      step_o = writes(phase_q == PHASE_FIRST ? decoded.dst : decoded.dst2, result(),
                      phase_q == PHASE_SECOND || action != ACTION_CONCAT);
    end
  end

endmodule
