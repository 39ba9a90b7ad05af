find_library(MPFR mpfr REQUIRED)
pto_test(model_test LIBRARIES pto_model pto_asm nlohmann_json::nlohmann_json ${MPFR})
