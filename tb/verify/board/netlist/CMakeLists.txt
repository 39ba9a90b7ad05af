pto_library(pto_netlist_board pto_rig nlohmann_json::nlohmann_json)
