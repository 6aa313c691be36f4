# include/ is the public surface; internal/ is for this project's other folders.
add_library(halfulp_format STATIC
  src/block_names.cpp
  src/families.cpp
  src/keys.cpp
  src/matrix_unit.cpp
  src/names.cpp
  src/numeral.cpp
  src/presets.cpp
  src/registry.cpp
  src/strings.cpp
  src/validity.cpp)
target_include_directories(halfulp_format PUBLIC include internal)

if(HALFULP_BUILD_TESTS)
  halfulp_add_tests(format SOURCES tests/format_test.cpp LIBRARIES halfulp_format)
endif()
