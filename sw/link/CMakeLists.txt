pto_library(pto_link pto_base ZLIB::ZLIB)
