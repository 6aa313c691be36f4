find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB verify_sources CONFIGURE_DEPENDS verify/*.cpp)
list(FILTER verify_sources EXCLUDE REGEX "/corpus_path.cpp$")
add_executable(verify ${verify_sources})
target_link_libraries(verify PRIVATE halfulp_api halfulp_reports CLI11::CLI11)
halfulp_optimise(-Og verify)
target_compile_definitions(verify PRIVATE HALFULP_VERSION="${PROJECT_VERSION}")
set_target_properties(verify PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
halfulp_give_corpus(verify "${PROJECT_SOURCE_DIR}/corpus")
add_executable(halfulp::verify ALIAS verify)
if(PROJECT_IS_TOP_LEVEL)
  file(RELATIVE_PATH data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
  halfulp_link_verify_again(installed_verify to-install "${data}/halfulp/corpus")
  # All that cmake --install needs, without the tests.
  add_custom_target(halfulp_installable)
  add_dependencies(halfulp_installable halfulp halfulp_check installed_verify)
endif()
add_subdirectory(verify/manual)

set(HALFULP_HDF5_ROOT "" CACHE PATH "A prefix with libhdf5 2.2, to build capture_libhdf5 against")
find_library(hdf5_library hdf5 PATHS "${HALFULP_HDF5_ROOT}/lib" NO_DEFAULT_PATH NO_CACHE)
if(HALFULP_HDF5_ROOT AND hdf5_library)
  add_executable(capture_libhdf5 EXCLUDE_FROM_ALL
    capture/libhdf5/decoding.cpp
    capture/libhdf5/main.cpp
    capture/libhdf5/narrowing.cpp)
  target_include_directories(capture_libhdf5 SYSTEM PRIVATE "${HALFULP_HDF5_ROOT}/include")
  target_link_libraries(capture_libhdf5 PRIVATE "${hdf5_library}" fmt::fmt-header-only)
  # libhdf5's own dependencies are found at run time, in its prefix.
  target_link_options(capture_libhdf5 PRIVATE LINKER:--allow-shlib-undefined)
endif()

if(HALFULP_BUILD_TESTS)
  add_subdirectory(verify/tests)
  add_subdirectory(peers)
endif()
