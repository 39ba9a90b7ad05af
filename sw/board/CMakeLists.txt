pto_library(pto_board_link pto_base ZLIB::ZLIB)
