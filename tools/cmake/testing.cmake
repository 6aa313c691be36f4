# halfulp_add_tests(NAME [SOME_FULL] SOURCES ... LIBRARIES ...) builds a Catch2 program and gives
# CTest one test for each of its cases. With SOME_FULL, the cases tagged [full] get that label. It
# works with Catch2 2 and 3.

find_package(Catch2 REQUIRED)
include(Catch)

add_library(halfulp_testing STATIC
  "${PROJECT_SOURCE_DIR}/tools/testing/main.cpp"
  "${PROJECT_SOURCE_DIR}/tools/testing/support.cpp")
target_include_directories(halfulp_testing PUBLIC "${PROJECT_SOURCE_DIR}/tools/testing/include")
target_link_libraries(halfulp_testing PUBLIC Catch2::Catch2)
target_compile_definitions(halfulp_testing PRIVATE HALFULP_SOURCE_CORPUS="${PROJECT_SOURCE_DIR}/corpus")
# Optimising Catch2's macros takes far longer than running them. The work is in the libraries.
target_compile_options(halfulp_testing PUBLIC -O0)
target_compile_options(halfulp_testing PRIVATE -fno-sanitize=all)

function(halfulp_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SOME_FULL" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE halfulp_testing ${arg_LIBRARIES})
  set(options TEST_PREFIX "${name}: " PROPERTIES SKIP_RETURN_CODE 77)
  if(arg_SOME_FULL)
    catch_discover_tests(${name}_tests TEST_SPEC "~[full]" ${options})
    catch_discover_tests(${name}_tests TEST_SPEC "[full]" ${options} LABELS full)
  else()
    catch_discover_tests(${name}_tests ${options})
  endif()
endfunction()

# halfulp_add_script_test(NAME [LABELS LABEL...] COMMAND ARG...) adds a test that exits with 77 to be
# reported as skipped.
function(halfulp_add_script_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LABELS;COMMAND")
  add_test(NAME "${name}" COMMAND ${arg_COMMAND})
  set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 LABELS "${arg_LABELS}")
endfunction()
