find_package(Boost 1.74 REQUIRED CONFIG)

add_library(halfulp_oracle STATIC
  src/arithmetic.cpp
  src/blocks.cpp
  src/codec.cpp
  src/convert.cpp
  src/rounding.cpp
  src/steps.cpp
  src/text.cpp
  src/value.cpp)
target_include_directories(halfulp_oracle PUBLIC include)
target_link_libraries(halfulp_oracle PUBLIC halfulp_format Boost::headers)

if(HALFULP_BUILD_TESTS)
  halfulp_add_tests(oracle SOURCES tests/arithmetic_test.cpp tests/oracle_test.cpp LIBRARIES halfulp_oracle)
endif()
