# Random programs: their generator and the shrinker.
pto_library(pto_random pto_harness pto_observe)
target_compile_options(pto_random PRIVATE -Og)
set_target_properties(pto_random PROPERTIES EXCLUDE_FROM_ALL ON)
