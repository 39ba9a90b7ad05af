// Executes the bit-field and concatenation forms. One cycle moves the bits through a funnel
// shifter, and the next masks them. Bit counts are rare, and take a cycle for each bit.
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
    output scalar_step_t step_o
);

  typedef enum logic [1:0] {
    PHASE_SHIFT,
    PHASE_COUNT,
    PHASE_FIRST,  // writes Dst, while the shifter makes the upper half of a concatenation
    PHASE_SECOND
  } phase_e;

  phase_e   phase_q;
  decoded_t decoded;
  action_e  action;
  word_t moved_q, mask_q;
  bit_index_t position_q;
  logic [$clog2(WordBits+1)-1:0] count_q;
  logic counts, seen_one_q;

  assign decoded = instruction_i.decoded;
  assign action  = decoded.info.action;
  assign counts  = action inside {ACTION_COUNT_LEADING, ACTION_COUNT_TRAILING, ACTION_COUNT_ONES};

  // The shift amounts and the mask's bounds, which depend only on the instruction. The mask is at
  // the field's place in Left for clear, set and insert, and otherwise starts at bit 0.
  typedef logic [$bits(decoded.shift):0] amount_t;

  typedef struct packed {
    amount_t    amount;
    amount_t    upper_amount;  // for the upper half of a concatenation
    bit_index_t first;
    bit_index_t last;
  } bounds_t;

  function automatic bounds_t bounds_of();
    logic in_place = action inside {ACTION_CLEAR_BITS, ACTION_SET_BITS, ACTION_INSERT};
    amount_t shift = amount_t'(decoded.shift);
    bit_index_t first = in_place ? bit_index_t'(shift) : '0;
    bounds_t found = '{shift, shift, first, first + decoded.width};
    found.upper_amount += amount_t'(decoded.info.word ? HalfBits : WordBits);
    if (action == ACTION_INSERT) begin
      found.amount = -shift;
      found.last   = field_last_bit(instruction_i.fetched.word);
    end
    return found;
  endfunction

  bounds_t found_bounds, bounds;

  always_comb found_bounds = bounds_of();

  pto_pipe_reg #(
      .value_t(bounds_t)
  ) u_bounds_reg (
      .clk_i,
      .value_i(found_bounds),
      .value_o(bounds)
  );

  function automatic word_t funnel(logic upper);
    word_t   high = action == ACTION_INSERT ? right_i : left_i;
    word_t   low = high;
    amount_t amount = upper ? bounds.upper_amount : bounds.amount;
    if (action == ACTION_CONCAT) begin
      low = decoded.info.word ? {left_i[HalfBits-1:0], right_i[HalfBits-1:0]} : right_i;
      if (decoded.info.word) high = '0;
      if (32'(amount) >= WordBits) begin
        low  = 32'(amount) < 2 * WordBits ? high : '0;
        high = '0;
      end
    end
    return word_t'({high, low} >> bit_index_t'(amount));
  endfunction

  function automatic word_t mask();
    word_t from_first = word_t'('1) << bounds.first;
    word_t to_last = word_t'('1) >> ~bounds.last;
    return bounds.first <= bounds.last ? from_first & to_last : from_first | to_last;
  endfunction

  // A field that is not whole bytes reverses to zero.
  function automatic word_t reversed(word_t field);
    word_t swapped;
    for (int unsigned i = 0; i < WordBytes; i++) swapped[8*i+:8] = field[WordBits-8*(i+1)+:8];
    return decoded.width[2:0] == '1 ? swapped >> {~decoded.width[5:3], 3'b0} : '0;
  endfunction

  function automatic word_t result();
    word_t field = moved_q & mask_q;
    logic  negative = decoded.info.is_signed && moved_q[decoded.width];
    case (action)
      ACTION_CONCAT: return moved_q;
      ACTION_EXTRACT: return negative ? field | ~mask_q : field;
      ACTION_CLEAR_BITS: return left_i & ~mask_q;
      ACTION_SET_BITS: return left_i | mask_q;
      ACTION_INSERT: return left_i & ~mask_q | field;
      ACTION_REVERSE: return reversed(field);
      default: return word_t'(count_q);
    endcase
  endfunction

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      phase_q <= PHASE_SHIFT;
    end else if (phase_q == PHASE_COUNT) begin
      automatic logic one = moved_q[position_q];
      case (action)
        ACTION_COUNT_LEADING: count_q <= one ? '0 : count_q + 1'b1;
        ACTION_COUNT_TRAILING: if (!one && !seen_one_q) count_q <= count_q + 1'b1;
        default: if (one) count_q <= count_q + 1'b1;
      endcase
      seen_one_q <= seen_one_q || one;
      position_q <= position_q + 1'b1;
      if (position_q == decoded.width) phase_q <= PHASE_FIRST;
    end else begin
      moved_q <= funnel(phase_q == PHASE_FIRST);
      mask_q <= mask();
      {count_q, seen_one_q, position_q} <= '0;
      phase_q <= phase_q != PHASE_SHIFT ? PHASE_SECOND : counts ? PHASE_COUNT : PHASE_FIRST;
    end
  end

  always_comb begin
    automatic logic last = phase_q == PHASE_SECOND || action != ACTION_CONCAT;
    step_o = '0;
    if (run_i && phase_q inside {PHASE_FIRST, PHASE_SECOND}) begin
      step_o = writes(phase_q == PHASE_FIRST ? decoded.dst : decoded.dst2, result(), last);
    end
  end

endmodule
