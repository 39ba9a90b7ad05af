pto_library(pto_numeric pto_isa)
