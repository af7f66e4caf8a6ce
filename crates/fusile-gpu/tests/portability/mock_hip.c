// A stand-in for libamdhip64, with hiprtc inside it as in ROCm 5. It has two devices, whose memory
// is the host's. It runs no kernel, but refuses what the real one would.
#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition, error) if (!(condition)) return last_error = error
#define ON_ITS_DEVICE(object) REQUIRE((intptr_t)object == current + 1, hipErrorInvalidDevice)

static const char *const TARGETS[] = {"gfx90a:sramecc+:xnack-", "gfx1100"};
static const size_t MEMORY = 1 << 30;
static __thread int current;
static __thread hipError_t last_error;

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}
const char *hipGetErrorName(hipError_t error) { return "hipErrorOfTheMock"; }
hipError_t hipRuntimeGetVersion(int *version) { *version = HIP_VERSION_MAJOR; return hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { *count = 2; return hipSuccess; }
hipError_t hipGetDevice(int *device) { *device = current; return hipSuccess; }
hipError_t hipSetDevice(int device) { current = device; return hipSuccess; }
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) { *bytes = MEMORY; return hipSuccess; }

hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device) {
    snprintf(name, length, "Mock %d", device);
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    memset(properties, 'x', sizeof *properties);
    strcpy(properties->gcnArchName, TARGETS[device]);
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    switch (attribute) {
    case hipDeviceAttributeWarpSize: *value = device == 0 ? 64 : 32; break;
    case hipDeviceAttributeMaxThreadsPerBlock: *value = 1024; break;
    case hipDeviceAttributeMultiprocessorCount: *value = 64; break;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: *value = 2048; break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: *value = 64 << 10; break;
    default: return hipErrorInvalidValue;
    }
    return hipSuccess;
}

// A stream, module or function is its device's number plus one.
static void *object(void) { return (void *)(intptr_t)(current + 1); }

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) { *stream = object(); return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t stream) { ON_ITS_DEVICE(stream); return hipSuccess; }
hipError_t hipStreamDestroy(hipStream_t stream) { ON_ITS_DEVICE(stream); return hipSuccess; }
hipError_t hipFree(void *block) { free(block); return hipSuccess; }

hipError_t hipMalloc(void **block, size_t bytes) {
    REQUIRE(bytes <= MEMORY, hipErrorOutOfMemory);
    *block = malloc(bytes);
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void *target, const void *source, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
    ON_ITS_DEVICE(stream);
    memcpy(target, source, bytes);
    return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    REQUIRE(strstr(image, TARGETS[current]), hipErrorNoBinaryForGpu);
    *module = object();
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    ON_ITS_DEVICE(module);
    *function = object();
    return hipSuccess;
}

// Takes a kernel of one buffer, and reports there its shape and the first word of its last argument.
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned groups, unsigned groups_y, unsigned groups_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                                 hipStream_t stream, void **arguments, void **extra) {
    ON_ITS_DEVICE(function);
    ON_ITS_DEVICE(stream);
    REQUIRE(groups_y * groups_z * threads_y * threads_z == 1 && !shared && !extra, hipErrorInvalidValue);
    unsigned *report = *(unsigned **)arguments[0];
    report[0] = groups;
    report[1] = threads;
    report[2] = *(unsigned *)arguments[2];
    return hipSuccess;
}

// A program is a text. Its code is the options, and a source that calls `tanh` is rejected.
const char *hiprtcGetErrorString(int result) { return "HIPRTC_ERROR_COMPILATION"; }
int hiprtcDestroyProgram(char **program) { free(*program); return 0; }
int hiprtcGetCodeSize(char *program, size_t *size) { *size = strlen(program) + 1; return 0; }
int hiprtcGetCode(char *program, char *code) { strcpy(code, program); return 0; }
int hiprtcGetProgramLogSize(char *program, size_t *size) { return hiprtcGetCodeSize(program, size); }
int hiprtcGetProgramLog(char *program, char *log) { return hiprtcGetCode(program, log); }

int hiprtcCreateProgram(char **program, const char *source, const char *name, int count, char **headers, char **names) {
    *program = calloc(1, 1024);
    if (strstr(source, "tanh")) strcpy(*program, "note\nkernel.hip:1:1: error: no tanh\n");
    return 0;
}

int hiprtcCompileProgram(char *program, int count, const char **options) {
    if (*program) return 6;
    for (int i = 0; i < count; i++) strcat(program, options[i]);
    return 0;
}
