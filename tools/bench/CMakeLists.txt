find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)
find_path(HALFULP_CUDA_INCLUDE cuda_fp8.h PATHS /usr/local/cuda/include)

# What halfulp is compared with gets every advantage that the compiler can give it on this CPU.
add_library(bench_baselines STATIC baselines.cpp)
target_compile_options(bench_baselines PRIVATE -O3 -march=native)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(bench_baselines PRIVATE -mprefer-vector-width=512)
endif()
if(TARGET Eigen3::Eigen)
  target_link_libraries(bench_baselines PRIVATE Eigen3::Eigen)
endif()

add_executable(bench_kernels blocks.cpp elements.cpp scalars.cpp workload.cpp)
target_link_libraries(bench_kernels PRIVATE bench_baselines halfulp_impl benchmark::benchmark_main hwy::hwy)
if(HALFULP_CUDA_INCLUDE)
  target_include_directories(bench_kernels SYSTEM PRIVATE "${HALFULP_CUDA_INCLUDE}")
endif()

add_library(bench_library MODULE library.cpp)
target_link_libraries(bench_library PRIVATE halfulp)
