cmake_minimum_required(VERSION 3.21)
project(halfulp VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Verification of narrow floating-point conversions")

option(HALFULP_BUILD_VERIFY "Build the oracle and verify, which need Boost" ${PROJECT_IS_TOP_LEVEL})
option(HALFULP_BUILD_TESTS "Build the tests, which need verify" ${HALFULP_BUILD_VERIFY})
option(HALFULP_WERROR "Treat compiler warnings as errors" OFF)
option(HALFULP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(tools/cmake/settings.cmake)
if(HALFULP_BUILD_TESTS)
  enable_testing()
  include(tools/cmake/testing.cmake)
endif()

add_subdirectory(impl)
if(HALFULP_BUILD_VERIFY)
  add_subdirectory(oracle)
  add_subdirectory(differential)
  add_subdirectory(tools)
endif()
if(HALFULP_BUILD_TESTS)
  add_subdirectory(props)
endif()
