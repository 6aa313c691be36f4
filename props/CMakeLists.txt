find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)

add_library(halfulp_props STATIC
  generators/blocks.cpp
  generators/case.cpp
  generators/choices.cpp
  generators/inputs.cpp
  laws/agreement.cpp
  laws/arithmetic.cpp
  laws/blocks.cpp
  laws/property.cpp
  laws/quantized.cpp
  laws/targets.cpp)
target_include_directories(halfulp_props PUBLIC .)
target_link_libraries(halfulp_props PUBLIC halfulp_subjects PRIVATE rapidcheck hwy::hwy)
if(HALFULP_SANITIZE)
  target_compile_definitions(halfulp_props PRIVATE HALFULP_SANITIZED)
endif()

halfulp_add_tests(props SOME_FULL
  SOURCES
    tests/agreement_test.cpp
    tests/arithmetic_test.cpp
    tests/block_examples_test.cpp
    tests/block_kernels_test.cpp
    tests/block_laws_test.cpp
    tests/block_strength_test.cpp
    tests/blocks_test.cpp
    tests/calling_laws_test.cpp
    tests/capture_laws_test.cpp
    tests/environment_test.cpp
    tests/examples_test.cpp
    tests/fast_math_caller.cpp
    tests/laws_test.cpp
    tests/neighbours_test.cpp
    tests/references_test.cpp
    tests/regions_test.cpp
    tests/strength_test.cpp
    tests/tensor_laws_test.cpp
  LIBRARIES halfulp_api halfulp_diagnosis halfulp_props halfulp_readers halfulp_reports "${MPFR_LIBRARY}")
# Planted faults are put straight to the search for models.
target_include_directories(props_tests PRIVATE "${PROJECT_SOURCE_DIR}/differential/diagnosis/src")
target_include_directories(props_tests SYSTEM PRIVATE "${MPFR_INCLUDE_DIR}")
set_source_files_properties(tests/fast_math_caller.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffast-math" SKIP_UNITY_BUILD_INCLUSION ON)
