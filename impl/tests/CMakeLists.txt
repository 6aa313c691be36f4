halfulp_add_tests(impl SOURCES arithmetic_test.cpp bulk_test.cpp float_test.cpp LIBRARIES halfulp_impl)
target_include_directories(impl_tests PRIVATE ../src)

add_executable(c_interface_test c_interface_test.c)
add_executable(c_blocks_test c_blocks_test.c)
add_executable(library_test library_test.cpp)
foreach(program c_blocks_test c_interface_test library_test)
  target_link_libraries(${program} PRIVATE halfulp)
  add_test(NAME "impl: ${program}" COMMAND ${program})
endforeach()

set(command "${CMAKE_CURRENT_SOURCE_DIR}/ctypes_test.py" $<TARGET_FILE:halfulp>)
if(HALFULP_SANITIZE)
  set(command sh -c "echo SKIPPED: Python cannot load a sanitized library && exit 77")
endif()
halfulp_add_script_test("impl: the C interface works from ctypes" COMMAND ${command})

foreach(program block_kernels_check kernels_check)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE halfulp_impl)
  add_test(NAME "impl: ${program}" COMMAND ${program})
endforeach()

function(add_device_compile_test name compiler)
  if(compiler)
    add_test(NAME "${name}" COMMAND "${compiler}" -std=c++20 ${ARGN}
      "-I${PROJECT_SOURCE_DIR}/impl/include" "-I${PROJECT_SOURCE_DIR}/impl/format/include"
      "${CMAKE_CURRENT_SOURCE_DIR}/device_code.cu")
  else()
    add_test(NAME "${name}" COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: no compiler for it")
    set_tests_properties("${name}" PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
  endif()
  set_tests_properties("${name}" PROPERTIES LABELS full)
endfunction()

find_program(HALFULP_NVCC nvcc PATHS /usr/local/cuda/bin)
add_device_compile_test("impl: the scalar header compiles as CUDA" "${HALFULP_NVCC}"
  -Werror all-warnings -c -o device_code.cuda.o)
find_program(HALFULP_HIP_CLANG NAMES clang++-19 clang++-20 clang++-18)
add_device_compile_test("impl: the scalar header compiles as HIP" "${HALFULP_HIP_CLANG}"
  -x hip --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc -O2 -Werror -S
  -o device_code.hip.s)
