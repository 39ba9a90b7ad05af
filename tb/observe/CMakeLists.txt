pto_library(pto_observe pto_sim)
target_link_libraries(pto_observe PRIVATE nlohmann_json::nlohmann_json)
