pto_test(scalar_test LIBRARIES pto_random pto_test_support)
# The host is the reference in every rounding mode. Otherwise clang converts an unsigned 0 to -0.
target_compile_options(scalar_test PRIVATE -frounding-math)
