pto_test(toolchain_test LIBRARIES pto_asm pto_model nlohmann_json::nlohmann_json)
target_compile_definitions(toolchain_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>")
add_dependencies(toolchain_test pto)
