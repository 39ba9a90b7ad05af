pto_library(pto_base fmt::fmt)
