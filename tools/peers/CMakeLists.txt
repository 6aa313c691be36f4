# Only tests that need no peer. `tools/dev peers` builds the adapters and the capture programs.

halfulp_add_tests(capture SOURCES ../capture/common/tests/commands_test.cpp)

find_package(Python3 3.11 COMPONENTS Interpreter)
set(name "peers: the runner builds, checks and tabulates a peer")
if(Python3_FOUND)
  add_test(NAME "${name}" COMMAND Python3::Interpreter -B -m unittest peers.tests.test_runner
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools")
  set_tests_properties("${name}" PROPERTIES LABELS full
    ENVIRONMENT "HALFULP_VERIFY=$<TARGET_FILE:verify>;CXX=${CMAKE_CXX_COMPILER}")
else()
  add_test(NAME "${name}" COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: it needs Python 3.11")
  set_tests_properties("${name}" PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endif()
