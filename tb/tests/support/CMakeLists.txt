pto_library(pto_test_support pto_sim GTest::gtest)
set_target_properties(pto_test_support PROPERTIES EXCLUDE_FROM_ALL ON)
