# Functional coverage.
pto_library(pto_coverage pto_sim pto_probes)
target_compile_options(pto_coverage PRIVATE -Og -Wno-missing-field-initializers)

add_executable(pto_bins command/main.cpp)
target_link_libraries(pto_bins PRIVATE pto_coverage)
set_target_properties(pto_coverage pto_bins PROPERTIES EXCLUDE_FROM_ALL ON)
