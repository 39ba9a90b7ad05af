// pto_post with its structs flattened into ports, which have the same width in every configuration.
module post_bench
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    output int unsigned lanes_o,
    output int unsigned port_bytes_o,
    output int unsigned tags_o,

    // verilog_format: off
    input  logic        job_valid_i,
    output logic        job_ready_o,
    input  int unsigned tag_i, m_i, n_i,
    input  int unsigned sum_type_i, d_type_i, layout_i,
    input  int unsigned prequant_i, relu_i, rounding_i, group_size_i,
    input  logic        saturate_i, has_bias_i, has_row_max_i, has_seeds_i, max_abs_i,
    input  word_t       quant_word_i, slope_word_i,
    input  int unsigned d_i, bias_i, quant_i, slope_i, seeds_i, row_max_i, group_max_i,
    input  int unsigned seeds_pitch_log2_i, groups_log2_i,
    // verilog_format: on

    input  logic                 sums_valid_i,
    output logic                 sums_ready_o,
    input  int unsigned          row_i,
    input  int unsigned          column_i,
    input  logic                 last_i,
    input  logic        [1023:0] sums_i,

    output logic           run_written_o,
    output logic           completed_o,
    output int unsigned    completed_tag_o,
    output numeric_flags_t flags_o,

    output logic                          read_valid_o,
    input  logic                          read_ready_i,
    output int unsigned                   read_address_o,
    input  logic        [8*CellBytes-1:0] read_data_i,

    output logic                          write_valid_o,
    input  logic                          write_ready_i,
    output int unsigned                   write_address_o,
    output logic        [2*CellBytes-1:0] write_strobe_o,
    output logic        [8*CellBytes-1:0] write_data_o
);

  post_t job;
  sums_t sums;
  completion_t completion;
  tile_addr_t read_address;
  tile_write_t write;

  always_comb begin
    job = '0;
    job.fpatr.prequant = prequant_e'(prequant_i);
    job.fpatr.relu = relu_e'(relu_i);
    job.fpatr.group_size = group_size_e'(group_size_i);
    job.fpatr.row_max = has_row_max_i;
    job.fpatr.group_max = group_size_i != 0;
    job.fpatr.row_max_init = has_seeds_i;
    job.fpatr.max_abs = max_abs_i;
    job.rounding = rounding_e'(rounding_i);
    job.saturate = saturate_i;
    job.sum_type = data_type_e'(sum_type_i);
    job.d.base = tile_addr_t'(d_i);
    job.d.layout = layout_e'(layout_i);
    job.d.data_type = data_type_e'(d_type_i);
    job.has_bias = has_bias_i;
    job.bias = tile_addr_t'(bias_i);
    job.quant_word = quant_word_i;
    job.quant = tile_addr_t'(quant_i);
    job.slope_word = $bits(job.slope_word)'(slope_word_i);
    job.slope = tile_addr_t'(slope_i);
    job.row_max_in = tile_addr_t'(seeds_i);
    job.row_max_in_pitch_log2 = 4'(seeds_pitch_log2_i);
    job.row_max = tile_addr_t'(row_max_i);
    job.group_max = tile_addr_t'(group_max_i);
    job.groups_log2 = 4'(groups_log2_i);

    sums = '0;
    sums.row = 5'(row_i);
    sums.column = extent_t'(column_i);
    sums.last = last_i;
    sums.sum = sums_i[32*PostLanes-1:0];
  end

  // The tile store's data is this much later in a configuration with CutPaths.
  port_data_t read_data;

  pto_pipe_reg #(
      .value_t(port_data_t),
      .Stages (ReadStages)
  ) u_read_delay (
      .clk_i,
      .value_i(port_data_t'(read_data_i)),
      .value_o(read_data)
  );

  pto_post u_post (
      .clk_i,
      .rst_ni,
      .job_valid_i,
      .job_ready_o,
      .job_tag_i          (tag_t'(tag_i)),
      .job_m_i            (extent_t'(m_i)),
      .job_n_i            (extent_t'(n_i)),
      .job_i              (job),
      .sums_valid_i,
      .sums_ready_o,
      .sums_i             (sums),
      .run_written_o,
      .completion_o       (completion),
      .flags_o,
      .tile_read_valid_o  (read_valid_o),
      .tile_read_ready_i  (read_ready_i),
      .tile_read_address_o(read_address),
      .tile_read_data_i   (read_data),
      .tile_write_valid_o (write_valid_o),
      .tile_write_ready_i (write_ready_i),
      .tile_write_o       (write)
  );

  assign lanes_o = PostLanes;
  assign port_bytes_o = PortBytes;
  assign tags_o = InFlight;
  assign completed_o = completion.valid;
  assign completed_tag_o = 32'(completion.tag);
  assign read_address_o = 32'(read_address);
  assign write_address_o = 32'(write.address);
  assign write_strobe_o = $bits(write_strobe_o)'(write.strobe);
  assign write_data_o = $bits(write_data_o)'(write.data);

endmodule
