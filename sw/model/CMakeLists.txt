pto_library(pto_model pto_isa)
