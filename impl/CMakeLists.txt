add_subdirectory(format)
find_package(hwy REQUIRED)

add_library(halfulp_impl STATIC
  src/bulk/converter.cpp
  src/bulk/draws.cpp
  src/bulk/f16c.cpp
  src/bulk/narrow.cpp
  src/bulk/narrow_packed.cpp
  src/bulk/plan.cpp
  src/bulk/tables.cpp
  src/bulk/widen.cpp
  src/bulk/widen_packed.cpp
  src/text/parse.cpp
  src/text/print.cpp)
target_sources(halfulp_impl PRIVATE
  src/blocks/decoder.cpp
  src/blocks/encoder.cpp
  src/blocks/kernels.cpp
  src/blocks/mx_plan.cpp
  src/blocks/packing.cpp
  src/blocks/quantizer.cpp
  src/blocks/scalar.cpp)
set_source_files_properties(src/blocks/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(halfulp_impl PUBLIC include internal PRIVATE src)
target_link_libraries(halfulp_impl PUBLIC halfulp_format PRIVATE hwy::hwy)
# Each Highway target is another copy of every kernel to compile, and few CPUs stop at SSSE3.
target_compile_definitions(halfulp_impl PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
# A parent project's -ffast-math must not reach the kernels.
target_compile_options(halfulp_impl PRIVATE -fno-fast-math)

# libhalfulp: the converters alone, for C and C++. It exports only the public headers' functions.
add_library(halfulp SHARED src/c_interface.cpp src/blocks/c_interface.cpp
  $<TARGET_OBJECTS:halfulp_impl> $<TARGET_OBJECTS:halfulp_format>)
add_library(halfulp::halfulp ALIAS halfulp)
target_include_directories(halfulp PUBLIC include format/include)
target_link_libraries(halfulp PRIVATE hwy::hwy)
target_compile_features(halfulp INTERFACE cxx_std_20)
set_target_properties(halfulp PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" VERSION ${PROJECT_VERSION} SOVERSION 0)

if(HALFULP_BUILD_TESTS)
  add_subdirectory(tests)
endif()
