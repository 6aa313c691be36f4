#pragma once

// One spelling for the runtimes of CUDA and HIP.

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#define HALFULP_HIP 1
#define HALFULP_RUNTIME(name) hip##name
#include <hip/hip_runtime.h>
#include <hip/hip_version.h>
#else
#define HALFULP_RUNTIME(name) cuda##name
#include <cuda_runtime.h>
#endif
