# Each of these works in a scratch folder outside the checkout, with this build's tools.
function(add_install_test script name)
  set(name "install: ${name}")
  halfulp_add_script_test("${name}" LABELS full
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.sh" "${PROJECT_BINARY_DIR}")
  get_filename_component(cmake_folder "${CMAKE_COMMAND}" DIRECTORY)
  list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  set_property(TEST "${name}" PROPERTY ENVIRONMENT
    "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_FOLDER=${cmake_folder}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CMAKE_PREFIX_PATH=${prefixes}:$ENV{CMAKE_PREFIX_PATH}"
    "LIBDIR=${CMAKE_INSTALL_LIBDIR}")
endfunction()

add_install_test(install "a moved verify needs nothing from the checkout")
add_install_test(find_package "a moved tree serves find_package, from C and C++")
add_install_test(pkg_config "a moved tree serves pkg-config and ctypes")
add_install_test(multiarch "the converters alone install under /usr, with a multiarch folder")
add_install_test(fetch_content "FetchContent gives the converters, and changes nothing else")
add_install_test(capture_tests "a folder of captures becomes CTest tests")
add_install_test(dependencies "one error lists all that pip's build lacks")
add_install_test(wheel "the wheel works alone, and passes the Python tests")
add_install_test(git_url "pip builds the package from a git URL")
# It compiles everything again, so it starts first.
set_tests_properties("install: pip builds the package from a git URL" PROPERTIES LABELS long COST 1000)
add_install_test(package "the .deb names its dependencies and works unpacked")
