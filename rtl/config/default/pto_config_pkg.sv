// The default configuration: one PE with 256 lanes, and room for every tile that has a name.
package pto_config_pkg;

  // The CUBE's lanes, as they are arranged for a CUBE_M32 operand.
  localparam int unsigned ArrayRows = 32;
  localparam int unsigned ArrayColumns = 8;
  // Elements that post-processing takes from the array each cycle.
  localparam int unsigned PostLanes = 16;

  // Width of the AXI4 data channels, and of each port of the tile store. Powers of two.
  localparam int unsigned BusBytes = 64;
  localparam int unsigned PortBytes = 128;
  // RAMs that the four hands are spread over: 1, 2 or 4. Each serves a read and a write a cycle.
  localparam int unsigned TileBanks = 4;

  // A tile stays readable while it and the newer tiles of its hand fit in HandBytes.
  localparam int unsigned HandBytes = 128 * 1024;
  localparam int unsigned SharedBytes = 256 * 1024;

  // Tile bundles that may have committed and not yet completed. A power of two.
  localparam int unsigned InFlight = 16;
  localparam int unsigned FetchCacheBytes = 8 * 1024;

endpackage
