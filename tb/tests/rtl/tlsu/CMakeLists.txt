foreach(config default ulx3s)
  pto_verilate(tlsu_${config} CONFIG ${config} TOP pto_tlsu_bench SOURCES pto_tlsu_bench.sv)
endforeach()
pto_test(tlsu_test LIBRARIES tlsu_default tlsu_ulx3s fmt::fmt)
