// The top level for the ULX3S board: pto_system at 50 MHz, on the serial port of USB connector US1.
module pto_ulx3s #(
    parameter int unsigned Baud = 2_000_000
) (
    input logic clk_25mhz_i,
    input logic button_i,  // F1, which resets

    input  logic uart_rx_i,
    output logic uart_tx_o,

    output logic [4:0] led_o,
    output logic       wifi_gpio0_o
);

  localparam int unsigned ClockHz = 50_000_000;

  logic clk, locked;

  pto_ulx3s_pll u_pll (
      .clk_i   (clk_25mhz_i),
      .clk_o   (clk),
      .locked_o(locked)
  );

  // FPGA configuration clears these registers. Two stages synchronise the PLL lock and the button,
  // and two more stretch the reset to the length that pto_system needs.
  logic [1:0] allowed_q = '0, released_q = '0;
  logic rst_n;

  always_ff @(posedge clk) begin
    allowed_q  <= {allowed_q[0], locked && !button_i};
    released_q <= allowed_q[1] ? {released_q[0], 1'b1} : '0;
  end

  assign rst_n = released_q[1];

  pto_system #(
      .ClockHz(ClockHz),
      .Baud   (Baud)
  ) u_system (
      .clk_i    (clk),
      .rst_ni   (rst_n),
      .uart_rx_i,
      .uart_tx_o,
      .opened_o (led_o[1]),
      .serving_o(led_o[2]),
      .running_o(led_o[3]),
      .halted_o (led_o[4])
  );

  assign led_o[0] = rst_n;

  // Held high, it keeps the board's ESP32 from reprogramming the FPGA.
  assign wifi_gpio0_o = 1'b1;

endmodule
