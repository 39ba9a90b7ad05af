add_executable(pto_bench_asm EXCLUDE_FROM_ALL assembler.cpp)
target_compile_options(pto_bench_asm PRIVATE -O2)
target_link_libraries(pto_bench_asm PRIVATE pto_asm)
