pto_test(pto_regress_test LIBRARIES pto_random pto_test_support)
target_compile_definitions(pto_regress_test PRIVATE PTO_COMMAND="$<TARGET_FILE:pto>")
add_dependencies(pto_regress_test pto)
