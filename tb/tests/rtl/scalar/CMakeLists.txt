pto_test(pto_scalar_test LIBRARIES pto_random pto_test_support nlohmann_json::nlohmann_json)
# The host is the reference in every rounding mode. Otherwise clang converts an unsigned 0 to -0.
target_compile_options(pto_scalar_test PRIVATE -frounding-math)
