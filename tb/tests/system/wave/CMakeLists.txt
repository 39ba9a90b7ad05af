if(PTO_WAVES)
  foreach(config ${PTO_CONFIGS})
    add_test(NAME wave_test_${config}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wave_test $<TARGET_FILE:pto> ${config})
  endforeach()
  add_dependencies(tests pto)
endif()
