find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_of_python OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET HINTS "${nanobind_of_python}")
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB core_sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${core_sources})
target_link_libraries(_core PRIVATE halfulp_api halfulp_reports halfulp_subjects)
# A report's JSON is what verify prints, so it spells options as verify does.
target_include_directories(_core PRIVATE ../verify)
target_compile_definitions(_core PRIVATE HALFULP_VERSION="${PROJECT_VERSION}")
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core DESTINATION halfulp COMPONENT python EXCLUDE_FROM_ALL)

# nanobind's own sources are not written for this project's warnings, nor for a unity build.
get_property(targets_here DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER targets_here INCLUDE REGEX "^nanobind")
foreach(target ${targets_here})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${target} PRIVATE -w)
endforeach()

# With PYTHONPATH=build/python, the package runs from the sources and needs no installing.
set(package "${PROJECT_BINARY_DIR}/python/halfulp")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}/bin")
file(GLOB package_files CONFIGURE_DEPENDS halfulp/*.py halfulp/*.pyi halfulp/py.typed)
foreach(file ${package_files} "${PROJECT_SOURCE_DIR}/corpus")
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/verify" "${package}/bin/verify" SYMBOLIC)
