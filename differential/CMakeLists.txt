find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(HALFULP_UTFCPP_HEADERS utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
# Not OpenSSL: users' libraries are loaded into verify, and many need a newer libcrypto of their own.
find_library(HALFULP_LIBMD md REQUIRED)
find_path(HALFULP_LIBMD_HEADERS sha2.h REQUIRED)
# Not std::regex: configs hold Python's regular expressions, and matching them must have limits.
find_library(HALFULP_PCRE2 pcre2-8 REQUIRED)
find_path(HALFULP_PCRE2_HEADERS pcre2.h REQUIRED)

# A layer's include/ is seen only by those that link to it, and its src/ only by itself.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/src/*.cpp)
  add_library(halfulp_${name} STATIC ${sources})
  target_include_directories(halfulp_${name} PUBLIC ${name}/include PRIVATE ${name}/src)
  target_link_libraries(halfulp_${name} ${ARGN})
endfunction()

add_subdirectory(readers/hdf5_host)
add_layer(support PUBLIC halfulp_format fmt::fmt
  PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB "${HALFULP_LIBMD}")
add_layer(model PUBLIC halfulp_support halfulp_impl halfulp_oracle)
add_layer(readers PUBLIC halfulp_model PRIVATE halfulp_hdf5_image "${HALFULP_PCRE2}")
add_layer(subjects PUBLIC halfulp_model PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
add_layer(checks PUBLIC halfulp_model PRIVATE hwy::hwy Threads::Threads)
add_layer(diagnosis PUBLIC halfulp_checks PRIVATE Threads::Threads)
add_layer(reports PUBLIC halfulp_model nlohmann_json::nlohmann_json)
add_layer(api PUBLIC halfulp_model
  PRIVATE halfulp_diagnosis halfulp_readers halfulp_reports halfulp_subjects)

target_include_directories(halfulp_support SYSTEM PRIVATE "${HALFULP_LIBMD_HEADERS}" "${HALFULP_UTFCPP_HEADERS}")
target_include_directories(halfulp_readers SYSTEM PRIVATE "${HALFULP_PCRE2_HEADERS}")
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # Otherwise the newest fmt/core.h leaves out fmt::format.
  target_compile_definitions(halfulp_support PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
halfulp_add_highway_sources(halfulp_subjects subjects/src/buffers.cpp)
halfulp_add_highway_sources(halfulp_checks checks/src/tensors/kernels.cpp)
halfulp_embed_text(halfulp_subjects subjects/src/foreign/python_host.py)
halfulp_embed_text(halfulp_reports reports/src/html/style.css)
target_compile_definitions(halfulp_reports PRIVATE HALFULP_VERSION="${PROJECT_VERSION}")
# The recipes are f32 arithmetic step by step, so no step may be fused or reordered.
foreach(layer halfulp_checks halfulp_diagnosis)
  target_compile_options(${layer} PRIVATE -fno-fast-math -ffp-contract=off)
endforeach()
halfulp_optimise(-O1 halfulp_support halfulp_model halfulp_readers)
halfulp_optimise(-Og halfulp_diagnosis halfulp_reports halfulp_api)

# libhalfulp_check: the oracle and the sweeps behind one function, for users' own tests.
add_library(halfulp_check SHARED api/installed/check.cpp)
add_library(halfulp::check ALIAS halfulp_check)
target_include_directories(halfulp_check PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api/installed>")
target_link_libraries(halfulp_check PUBLIC halfulp PRIVATE halfulp_checks halfulp_readers halfulp_reports halfulp_subjects)
target_link_options(halfulp_check PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(halfulp_check PROPERTIES EXPORT_NAME check
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" VERSION ${PROJECT_VERSION} SOVERSION 0)
halfulp_optimise(-Og halfulp_check)

if(HALFULP_BUILD_TESTS)
  add_subdirectory(tests)
endif()
