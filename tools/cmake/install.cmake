# cmake --install gives a tree that can be moved: nothing in it names the prefix.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/halfulp")
install(TARGETS halfulp EXPORT halfulp)
install(DIRECTORY impl/include/ impl/format/include/ TYPE INCLUDE)

if(HALFULP_BUILD_VERIFY)
  set_target_properties(halfulp_check PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS halfulp_check EXPORT halfulp)
  install(DIRECTORY differential/check/include/ TYPE INCLUDE)
  install(TARGETS verify)
  install(DIRECTORY corpus DESTINATION "${CMAKE_INSTALL_DATADIR}/halfulp")
endif()

install(EXPORT halfulp NAMESPACE halfulp:: FILE halfulp-config.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(halfulp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/halfulp-config-version.cmake" DESTINATION "${package_folder}")

if(HALFULP_BUILD_TESTS)
  set(name "install: a moved tree serves verify and find_package")
  add_test(NAME "${name}" COMMAND "${PROJECT_SOURCE_DIR}/tools/cmake/tests/install_test.sh"
    "${PROJECT_BINARY_DIR}")
  set_tests_properties("${name}" PROPERTIES LABELS full)
endif()
