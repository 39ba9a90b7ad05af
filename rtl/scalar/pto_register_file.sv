// The 24 general registers and the T and U queues, in one array with three combinational read ports
// and one write port, which suits LUT RAM. Each queue is a ring of four entries. An entry that was
// never written reads as zero, so the array needs no reset.
module pto_register_file
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  gpr_t       left_i,
    input  gpr_t       right_i,
    input  gpr_t       third_i,
    output word_t      left_o,
    output word_t      right_o,
    output word_t      third_o,
    output selectors_t readable_o, // all but the queue entries that nothing has pushed yet

    // A destination that names neither a register nor a queue discards its value.
    input  logic  write_i,
    input  gpr_t  destination_i,
    input  word_t value_i,
    output logic  written_o
);

  localparam gpr_t FirstT = gpr_t'(Gprs);
  localparam gpr_t FirstU = gpr_t'(Gprs + QueueDepth);
  typedef logic [$clog2(QueueDepth)-1:0] age_t;

  word_t entries_q[$bits(selectors_t)];
  selectors_t written_q;
  age_t newest_t_q, newest_u_q;
  logic [QueueDepth-1:0] pushed_t_q, pushed_u_q;
  gpr_t write_entry;

  function automatic gpr_t entry_of(gpr_t selector, age_t newest_t, age_t newest_u);
    age_t age = age_t'(selector);
    if (selector < FirstT) return selector;
    return selector < FirstU ? FirstT | gpr_t'(age_t'(newest_t + age)) :
                               FirstU | gpr_t'(age_t'(newest_u + age));
  endfunction

  gpr_t left_entry, right_entry, third_entry;

  assign left_entry = entry_of(left_i, newest_t_q, newest_u_q);
  assign right_entry = entry_of(right_i, newest_t_q, newest_u_q);
  assign third_entry = entry_of(third_i, newest_t_q, newest_u_q);
  assign left_o = written_q[left_entry] ? entries_q[left_entry] : '0;
  assign right_o = written_q[right_entry] ? entries_q[right_entry] : '0;
  assign third_o = written_q[third_entry] ? entries_q[third_entry] : '0;
  assign readable_o = {pushed_u_q, pushed_t_q, {Gprs{1'b1}}};

  // A push takes the place of the oldest entry.
  always_comb begin
    written_o = write_i;
    case (destination_i)
      PushT: write_entry = entry_of(FirstT + gpr_t'(QueueDepth - 1), newest_t_q, newest_u_q);
      PushU: write_entry = entry_of(FirstU + gpr_t'(QueueDepth - 1), newest_t_q, newest_u_q);
      default: begin
        write_entry = destination_i;
        written_o &= destination_i != '0 && destination_i < FirstT;
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (written_o) entries_q[write_entry] <= value_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      written_q  <= '0;
      newest_t_q <= '0;
      newest_u_q <= '0;
      pushed_t_q <= '0;
      pushed_u_q <= '0;
    end else if (written_o) begin
      written_q[write_entry] <= 1'b1;
      if (destination_i == PushT) begin
        newest_t_q <= age_t'(write_entry);
        pushed_t_q <= QueueDepth'({pushed_t_q, 1'b1});
      end
      if (destination_i == PushU) begin
        newest_u_q <= age_t'(write_entry);
        pushed_u_q <= QueueDepth'({pushed_u_q, 1'b1});
      end
    end
  end

endmodule
