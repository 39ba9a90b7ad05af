# Stand-ins for a board, each behind a pseudo-terminal: pto_board simulates the RTL of its top level,
# and pto_netlist what Yosys has made of that.
find_package(CLI11 REQUIRED)

pto_library(pto_rig pto_board_link)

add_library(pto_serve STATIC command/serve.cpp)
target_link_libraries(pto_serve PUBLIC pto_rig PRIVATE CLI11::CLI11)

# The shortest bit that the link allows, since nearly every cycle goes on the serial line.
set(bit_cycles 4)
math(EXPR baud "50000000 / ${bit_cycles}")
file(GLOB packages CONFIGURE_DEPENDS ${PTO_ROOT}/rtl/fpga/*_pkg.sv)
file(GLOB modules CONFIGURE_DEPENDS ${PTO_ROOT}/rtl/fpga/*.sv)
list(REMOVE_ITEM modules ${packages})
set(PTO_SYSTEM_RTL ${packages} ${modules} CACHE INTERNAL "")
pto_verilate(ulx3s_top CONFIG ulx3s TOP pto_ulx3s FLAGS -GBaud=${baud}
             SOURCES ${PTO_SYSTEM_RTL} ${PTO_ROOT}/rtl/fpga/ulx3s/pto_ulx3s.sv
                     verilated/pto_ulx3s_pll.sv)
add_library(pto_verilated_board STATIC verilated/top.cpp)
target_compile_options(pto_verilated_board PRIVATE -O1)
target_compile_definitions(pto_verilated_board PRIVATE PTO_BIT_CYCLES=${bit_cycles})
target_link_libraries(pto_verilated_board PUBLIC pto_rig PRIVATE ulx3s_top)

add_subdirectory(netlist)

add_executable(pto_board command/board.cpp)
target_link_libraries(pto_board PRIVATE pto_serve pto_verilated_board)
add_executable(pto_netlist command/netlist.cpp)
target_link_libraries(pto_netlist PRIVATE pto_serve pto_netlist_board)

set_target_properties(pto_rig pto_serve pto_verilated_board pto_netlist_board pto_board pto_netlist
                      PROPERTIES EXCLUDE_FROM_ALL ON)
