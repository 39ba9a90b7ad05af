pto_library(pto_asm pto_elf)
