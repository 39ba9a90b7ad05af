pto_library(pto_isa pto_base)
