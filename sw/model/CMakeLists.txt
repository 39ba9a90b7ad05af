pto_library(pto_model pto_numeric)
# A fault is given only the fields that its rule's message names.
target_compile_options(pto_model PRIVATE -Wno-missing-field-initializers)
