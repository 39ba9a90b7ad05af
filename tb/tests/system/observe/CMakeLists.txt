pto_test(observe_test LIBRARIES pto_test_support pto_observe nlohmann_json::nlohmann_json)
target_compile_definitions(observe_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>"
                                                PTO_WAVES=$<BOOL:${PTO_WAVES}>)
add_dependencies(observe_test pto)
