# Random programs: their generator, the shrinker, and the program behind "make regress".
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(pto_random STATIC ${sources})
target_compile_options(pto_random PRIVATE -Og)
target_link_libraries(pto_random PUBLIC pto_harness pto_observe)

add_executable(pto_regress main.cpp)
target_link_libraries(pto_regress PRIVATE CLI11::CLI11 pto_random)
