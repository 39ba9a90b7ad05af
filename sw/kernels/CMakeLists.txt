pto_library(pto_kernels pto_tileop)
