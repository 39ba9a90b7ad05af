# Functional coverage.
pto_library(pto_coverage pto_sim pto_probes)
target_compile_options(pto_coverage PRIVATE -Og -Wno-missing-field-initializers)

add_executable(pto_bins command/main.cpp)
target_link_libraries(pto_bins PRIVATE pto_coverage)

# An object, since a weak reference takes nothing from an archive.
add_library(pto_recorder OBJECT recorder/recorder.cpp)
target_link_libraries(pto_recorder PRIVATE pto_options)
add_dependencies(pto_recorder pto_generated)
if(PTO_INSTRUMENT STREQUAL probes)
  target_link_libraries(pto_sim INTERFACE $<BUILD_INTERFACE:$<TARGET_OBJECTS:pto_recorder>>
                                          $<BUILD_INTERFACE:pto_coverage>)
endif()

set_target_properties(pto_coverage pto_bins pto_recorder PROPERTIES EXCLUDE_FROM_ALL ON)
