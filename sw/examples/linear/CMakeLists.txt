# A project of its own, which needs only an installed pto and GoogleTest:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(linear LANGUAGES CXX)

find_package(pto 0.1 REQUIRED)
find_package(GTest REQUIRED)

# Running the kernel's C++ records it, and gives an executable for the core.
add_executable(linear linear.cpp)
target_link_libraries(linear PRIVATE pto::tileop)
add_custom_command(OUTPUT linear.elf COMMAND linear linear.elf DEPENDS linear)
add_custom_target(kernel ALL DEPENDS linear.elf)

add_executable(linear_test linear_test.cpp)
target_link_libraries(linear_test PRIVATE pto::sim GTest::gtest_main)

enable_testing()
add_test(NAME linear_test COMMAND linear_test)
add_test(NAME linear_disassembles COMMAND pto::pto dis linear.elf)
