foreach(config default ulx3s)
  pto_verilate(post_${config} CONFIG ${config} TOP post_bench SOURCES post_bench.sv)
endforeach()

pto_test(post_test SOURCES bench.cpp jobs.cpp numerics_test.cpp pipeline_test.cpp
         LIBRARIES post_default post_ulx3s pto_model)
pto_test(post_core_test SOURCES core_test.cpp jobs.cpp LIBRARIES pto_test_support pto_model)
