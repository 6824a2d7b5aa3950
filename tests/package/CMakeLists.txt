yf_add_pytest(package numpy test_abi.py test_install.py test_manual.py test_source.py)
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
set_tests_properties(package.source PROPERTIES COST 100) # so that it starts early
