add_subdirectory(format)
find_package(hwy REQUIRED)

add_library(halfulp_impl STATIC
  src/blocks/decoder.cpp
  src/blocks/encoder.cpp
  src/blocks/mx_plan.cpp
  src/blocks/nvfp4_plan.cpp
  src/blocks/packing.cpp
  src/blocks/quantizer.cpp
  src/blocks/scalar.cpp
  src/bulk/arithmetic_plan.cpp
  src/bulk/calculator.cpp
  src/bulk/converter.cpp
  src/bulk/plan.cpp
  src/bulk/tables.cpp
  src/text/parse.cpp
  src/text/print.cpp)
halfulp_add_highway_sources(halfulp_impl
  src/blocks/int8_kernels.cpp
  src/blocks/kernels.cpp
  src/blocks/nvfp4_kernels.cpp
  src/bulk/arithmetic.cpp
  src/bulk/draws.cpp
  src/bulk/f16c.cpp
  src/bulk/narrow.cpp
  src/bulk/narrow_packed.cpp
  src/bulk/widen.cpp
  src/bulk/widen_packed.cpp)
target_include_directories(halfulp_impl PUBLIC include internal PRIVATE src)
target_link_libraries(halfulp_impl PUBLIC halfulp_format PRIVATE hwy::hwy)
# A parent project's -ffast-math must not reach the kernels.
target_compile_options(halfulp_impl PRIVATE -fno-fast-math)

# libhalfulp: the converters and arithmetic alone, for C and C++. It exports only the public headers' functions.
add_library(halfulp SHARED src/c_interface.cpp src/blocks/c_interface.cpp
  $<TARGET_OBJECTS:halfulp_impl> $<TARGET_OBJECTS:halfulp_format>)
add_library(halfulp::halfulp ALIAS halfulp)
target_include_directories(halfulp PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/format/include>")
target_link_libraries(halfulp PRIVATE hwy::hwy)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(halfulp PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()
# A folder that has enabled only C cannot be asked for a C++ standard.
target_compile_features(halfulp INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
set_target_properties(halfulp PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" VERSION ${PROJECT_VERSION} SOVERSION 0)

if(HALFULP_BUILD_TESTS)
  add_subdirectory(tests)
endif()
