pto_test(pto_isa_test LIBRARIES pto_isa nlohmann_json::nlohmann_json)
