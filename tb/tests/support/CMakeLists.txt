pto_library(pto_test_support pto_harness GTest::gtest)
set_target_properties(pto_test_support PROPERTIES EXCLUDE_FROM_ALL ON)
