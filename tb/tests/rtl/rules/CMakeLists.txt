pto_test(rules_test LIBRARIES pto_test_support)

# When this fails, copy the generated page over the one in docs/.
add_test(NAME rules_page_is_current
         COMMAND ${CMAKE_COMMAND} -E compare_files ${PTO_GENERATED}/rules.md ${PTO_ROOT}/docs/rules.md)
