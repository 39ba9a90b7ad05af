// A simulation checker for the AXI4-Lite protocol, on both the master's and the slave's signals.
// Its ports have the names of pto_core's.
module pto_axi_lite_checker
  import pto_bus_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic                   s_axil_arvalid,
    input logic                   s_axil_arready,
    input register_addr_t         s_axil_araddr,
    input logic                   s_axil_rvalid,
    input logic                   s_axil_rready,
    input register_data_t         s_axil_rdata,
    input logic             [1:0] s_axil_rresp,
    input logic                   s_axil_awvalid,
    input logic                   s_axil_awready,
    input register_addr_t         s_axil_awaddr,
    input logic                   s_axil_wvalid,
    input logic                   s_axil_wready,
    input register_data_t         s_axil_wdata,
    input register_strobe_t       s_axil_wstrb,
    input logic                   s_axil_bvalid,
    input logic                   s_axil_bready,
    input logic             [1:0] s_axil_bresp
);

  pto_handshake_checker #(
      .payload_t(register_addr_t)
  ) u_ar (
      .clk_i,
      .rst_ni,
      .valid_i  (s_axil_arvalid),
      .ready_i  (s_axil_arready),
      .payload_i(s_axil_araddr)
  );

  pto_handshake_checker #(
      .payload_t(logic [$bits({s_axil_rresp, s_axil_rdata})-1:0])
  ) u_r (
      .clk_i,
      .rst_ni,
      .valid_i  (s_axil_rvalid),
      .ready_i  (s_axil_rready),
      .payload_i({s_axil_rresp, s_axil_rdata})
  );

  pto_handshake_checker #(
      .payload_t(register_addr_t)
  ) u_aw (
      .clk_i,
      .rst_ni,
      .valid_i  (s_axil_awvalid),
      .ready_i  (s_axil_awready),
      .payload_i(s_axil_awaddr)
  );

  pto_handshake_checker #(
      .payload_t(logic [$bits({s_axil_wstrb, s_axil_wdata})-1:0])
  ) u_w (
      .clk_i,
      .rst_ni,
      .valid_i  (s_axil_wvalid),
      .ready_i  (s_axil_wready),
      .payload_i({s_axil_wstrb, s_axil_wdata})
  );

  pto_handshake_checker #(
      .payload_t(logic [1:0])
  ) u_b (
      .clk_i,
      .rst_ni,
      .valid_i  (s_axil_bvalid),
      .ready_i  (s_axil_bready),
      .payload_i(s_axil_bresp)
  );

  // Accepted transfers that have no response yet. Reset clears them, so the slave must leave reset
  // with its valids low. The master need not: a synchronous slave can accept a request in the first
  // cycle.
  bit [7:0] reads, addresses, words;

  always @(posedge clk_i) begin
    if (!rst_ni) begin
      {reads, addresses, words} = '0;
    end else begin
      if (s_axil_rvalid) begin
        ReadDataFollowsAddress : assert (reads != '0);
        ReadIsNotExclusive : assert (s_axil_rresp != AXI_EXOKAY);
        if (s_axil_rready) reads--;
      end
      if (s_axil_bvalid) begin
        ResponseFollowsAddress : assert (addresses != '0);
        ResponseFollowsData : assert (words != '0);
        WriteIsNotExclusive : assert (s_axil_bresp != AXI_EXOKAY);
        if (s_axil_bready) begin
          addresses--;
          words--;
        end
      end
      if (s_axil_arvalid && s_axil_arready) reads++;
      if (s_axil_awvalid && s_axil_awready) addresses++;
      if (s_axil_wvalid && s_axil_wready) words++;
    end
  end

endmodule
