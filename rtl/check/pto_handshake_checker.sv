// Checks one valid and ready boundary: an offer stays, unchanged, until it is taken. Where a flush
// may withdraw it, hold rst_ni low in that cycle.
//
// The checkers of this folder drive nothing, so their state can take blocking assignments. A
// simulator then keeps no second copy of it, and spends next to nothing on a cycle without events.
module pto_handshake_checker #(
    parameter type payload_t = logic,
    // Without this, the payload that is taken is compared with the one first offered, and those in
    // between are not. That is for wide offers that wait most of the time.
    parameter bit EachCycle = 1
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
