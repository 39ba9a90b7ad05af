pto_verilate(link_alone CONFIG ulx3s TOP pto_link SOURCES ${PTO_SYSTEM_RTL})
pto_test(board_test RUNS_PTO LIBRARIES pto_verilated_board pto_netlist_board link_alone pto_npy)
target_compile_definitions(board_test PRIVATE PTO_BOARD="$<TARGET_FILE:pto_board>")
add_dependencies(board_test pto_board pto_netlist)
