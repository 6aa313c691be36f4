file(GLOB verify_tests CONFIGURE_DEPENDS *_test.cpp)
halfulp_add_tests(verify
  SOURCES ${verify_tests} ../signal_cleanup.cpp ../whole_file.cpp
  LIBRARIES halfulp_support nlohmann_json::nlohmann_json)
target_include_directories(verify_tests PRIVATE ..)
add_library(mishaps MODULE mishaps.cpp)
target_link_libraries(mishaps PRIVATE ${CMAKE_DL_LIBS})
add_library(sample_converters MODULE sample_converters.cpp)
target_compile_definitions(verify_tests PRIVATE
  HALFULP_MISHAPS="$<TARGET_FILE:mishaps>"
  HALFULP_SAMPLE_LIBRARY="$<TARGET_FILE:sample_converters>"
  HALFULP_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored"
  HALFULP_VERIFY="$<TARGET_FILE:verify>")
add_dependencies(verify_tests verify mishaps sample_converters)

# Each script is given verify's path. PYTHON, if it is set, names the interpreter.
function(add_script_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LABELS;ARGUMENTS")
  halfulp_add_script_test("verify: ${name}" LABELS ${arg_LABELS}
    COMMAND sh -c [[exec "${PYTHON:-python3}" -B "$@"]]
    python "${CMAKE_CURRENT_SOURCE_DIR}/${script}" $<TARGET_FILE:verify> ${arg_ARGUMENTS})
endfunction()

add_script_test("stored files of every version open" stored_test.py)
add_script_test("our JSON files fit their schemas" schemas_test.py)
add_script_test("the examples in the README and the manual run" examples_test.py)
add_script_test("checkpoints are held to their claims, and faults are named" checkpoints_test.py)
add_script_test("runs stand for every input in them" runs_test.py)
add_script_test("stochastic rounding is held to its fractions" stochastic_test.py
  ARGUMENTS Captures)
add_script_test("live stochastic rounding is held to its fractions" stochastic_test.py
  LABELS full ARGUMENTS Live)
add_script_test("stochastic tensors are held to their fractions" stochastic_tensors_test.py)
add_script_test("captures of arithmetic get their exact results" operations_test.py)
add_script_test("dot products are held to their units and bounds" dots_test.py ARGUMENTS Dots)
add_script_test("each outside capture of dot products gives away its unit" dots_test.py
  ARGUMENTS Outside)
add_script_test("HDF5 files are read in their own types" hdf5_test.py)
add_script_test("a damaged HDF5 file gets an error" hdf5_damage_test.py LABELS full)
add_script_test("vectors carry their random bits, flags and masks" vectors_test.py)
add_script_test("the Verilog example passes, and its planted faults fail" rtl_test.py)
add_script_test("lanes, supplied random bits and spare bits" hardware_test.py LABELS full)
add_script_test("the HIP profile predicts each wrong result" hip_test.py)
add_script_test("each outside HIP capture matches or is known" hip_test.py ARGUMENTS outside)
add_script_test("a sweep reaches HIP's real host code" hip_test.py LABELS full ARGUMENTS headers)
add_script_test("live quantisers are held to their claims" quantisers_test.py)
add_script_test("live quantisers, on every route and pair" quantisers_test.py LABELS full ARGUMENTS full)
add_script_test("the corpus has whole-domain captures" capture_test.py ARGUMENTS corpus)
foreach(suite cuda hip opencl scalar)
  add_script_test("the ${suite} capture program records its runs" capture_test.py
    LABELS full ARGUMENTS ${suite})
endforeach()
foreach(suite nvcc hip-device)
  add_script_test("the capture program's device code compiles (${suite})" capture_test.py
    LABELS long ARGUMENTS ${suite})
endforeach()
add_script_test("live arithmetic is swept and diagnosed" live_operations_test.py)
add_script_test("every pair of operands is swept" live_operations_test.py LABELS full ARGUMENTS full)
add_script_test("each real quantiser's output gets its verdict" real_checkpoints_test.py)
add_script_test("each outside checkpoint gets its verdict" real_checkpoints_test.py
  ARGUMENTS outside)
add_script_test("the corpus and made-up files get their recorded answers" recorded_test.py
  ARGUMENTS --suite own)
add_script_test("the outside data gets its recorded answers" recorded_test.py
  LABELS full ARGUMENTS --suite outside)
foreach(suite own outside)
  add_script_test("the ${suite} suite's slow cases get their recorded answers" recorded_test.py
    LABELS long ARGUMENTS --suite ${suite} --slow)
endforeach()
add_script_test("limits hold under a cap on memory and time" limits_test.py LABELS full)
add_script_test("the HTML report works in a browser" browser_test.py LABELS full)
set_tests_properties("verify: the HTML report works in a browser" PROPERTIES TIMEOUT 180)
