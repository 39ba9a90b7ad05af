pto_test(peers_test LIBRARIES pto_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(peers_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>")
add_dependencies(peers_test pto)
