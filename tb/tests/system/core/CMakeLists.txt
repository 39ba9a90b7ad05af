pto_verilate(round_robin CONFIG default TOP pto_round_robin FLAGS -GClients=4)
pto_test(core_test LIBRARIES pto_test_support pto_conformance round_robin nlohmann_json::nlohmann_json)
target_compile_definitions(core_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>")
add_dependencies(core_test pto)
