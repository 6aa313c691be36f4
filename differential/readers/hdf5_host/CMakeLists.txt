# The program that calls libhdf5. It is embedded in the readers, so that nothing else links to
# libhdf5, and there is no second file to install or to find.

find_path(HALFULP_LIBHDF5_HEADERS hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
# Debian's static library comes first: its shared one would load libcurl and all that this needs.
find_library(HALFULP_LIBHDF5 NAMES libhdf5_serial.a hdf5 NAMES_PER_DIR REQUIRED)

add_executable(halfulp_hdf5_host element_type.cpp main.cpp stored_object.cpp)
target_include_directories(halfulp_hdf5_host PRIVATE ../src)
target_include_directories(halfulp_hdf5_host SYSTEM PRIVATE "${HALFULP_LIBHDF5_HEADERS}")
target_link_libraries(halfulp_hdf5_host PRIVATE "${HALFULP_LIBHDF5}")
if(HALFULP_LIBHDF5 MATCHES "\\.a$")
  find_library(HALFULP_LIBSZ NAMES libsz.a sz REQUIRED)
  find_library(HALFULP_LIBAEC NAMES libaec.a aec REQUIRED)
  target_link_libraries(halfulp_hdf5_host PRIVATE
    "${HALFULP_LIBSZ}" "${HALFULP_LIBAEC}" ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
endif()
# Sanitizers cannot run under its limit on memory.
target_compile_options(halfulp_hdf5_host PRIVATE -fno-sanitize=all)
target_link_options(halfulp_hdf5_host PRIVATE -fno-sanitize=all -s)

set(image "${CMAKE_CURRENT_BINARY_DIR}/image.c")
add_custom_command(OUTPUT "${image}" DEPENDS halfulp_hdf5_host image.c.in
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/image.c.in" "${image}")
add_library(halfulp_hdf5_image STATIC "${image}")
target_compile_definitions(halfulp_hdf5_image PRIVATE HOST_PATH="$<TARGET_FILE:halfulp_hdf5_host>")
set_target_properties(halfulp_hdf5_image PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
# Link-time optimisation does not see the symbols that assembly defines.
target_compile_options(halfulp_hdf5_image PRIVATE -fno-lto)
