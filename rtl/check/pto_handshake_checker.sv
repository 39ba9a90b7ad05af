// A simulation checker for one valid/ready interface: valid stays high and the payload stable until
// the handshake. Where a flush may withdraw a request, hold rst_ni low in that cycle.
//
// The checkers drive nothing, so they use blocking assignments. Verilator then keeps no second copy
// of their state, and an idle cycle costs almost nothing.
module pto_handshake_checker #(
    parameter type payload_t = logic,
    // If clear, compare the payload only at the handshake, with its first value. That is cheaper
    // for wide payloads that stall most of the time.
    parameter bit  EachCycle = 1
) (
    input logic clk_i,
    input logic rst_ni,

    input logic     valid_i,
    input logic     ready_i,
    input payload_t payload_i
);

  bit waited;
  payload_t offered;

  always @(posedge clk_i) begin
    if (waited || valid_i) begin
      automatic logic waits = rst_ni && valid_i && !ready_i;
      if (waits != waited || (EachCycle && waits)) begin
        automatic payload_t payload = payload_i;
        if (waited && rst_ni) begin
          ValidStays : assert (valid_i);
          PayloadStays : assert (!valid_i || payload === offered);
        end
        offered = payload;
        waited  = waits;
      end
    end
  end

endmodule
