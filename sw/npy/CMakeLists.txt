pto_library(pto_npy pto_model pto_tileop)
