set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
option(PTO_FUZZ "Build the parsers for libFuzzer, with sanitizers; this needs clang" OFF)

pto_library(pto_fuzz_targets pto_asm pto_board_link pto_npy)
target_compile_definitions(pto_fuzz_targets PRIVATE PTO_ROOT="${PTO_ROOT}")
target_compile_options(pto_fuzz_targets PRIVATE -O1)

# It links only with PTO_FUZZ.
add_executable(pto_fuzz command/main.cpp)
target_link_libraries(pto_fuzz PRIVATE pto_fuzz_targets)

if(PTO_FUZZ)
  set(checks -fsanitize=address,undefined -fno-sanitize-recover=all)
  # The targets themselves are checked too, but only what a parser does guides the search.
  target_compile_options(pto_fuzz_targets PRIVATE ${checks} -D_GLIBCXX_ASSERTIONS -g1)
  foreach(parser pto_asm pto_base pto_elf pto_isa pto_board_link pto_npy)
    target_compile_options(${parser} PRIVATE ${checks} -D_GLIBCXX_ASSERTIONS -g1 -O1
                                             -fsanitize=fuzzer-no-link)
  endforeach()
  target_link_options(pto_fuzz PRIVATE ${checks} -fsanitize=fuzzer)
endif()
