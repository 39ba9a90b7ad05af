# Every TileOP interface with static and dynamic dimensions, and the audit of what each becomes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(pto_sweep_cases STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(pto_sweep_cases PUBLIC pto_tileop)

add_executable(pto_sweep EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(pto_sweep PRIVATE pto_sweep_cases)
