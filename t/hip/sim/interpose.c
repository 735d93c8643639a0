/* The calls of libc and libdrm through which the HSA runtime reaches the kernel's drivers. */
#undef _FORTIFY_SOURCE /* which would define some of them inline */

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <libdrm/amdgpu.h>
#include <libdrm/amdgpu_drm.h>

#include "t/hip/sim/internal.h"

#define INTERPOSED __attribute__((visibility("default")))

/* Every simulated device file is a duplicate of this one. */
static int device_fd = -1;
static struct stat device_file;

static void create_device_file(void) {
  device_fd = memfd_create("amdsim", MFD_CLOEXEC);
  if (device_fd < 0 || fstat(device_fd, &device_file) != 0) sim_stop("%s", strerror(errno));
}

int sim_open_device(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_device_file);
  return fcntl(device_fd, F_DUPFD_CLOEXEC, 0);
}

static bool is_device(int fd) {
  struct stat file;
  return fd >= 0 && device_fd >= 0 && fstat(fd, &file) == 0 && file.st_dev == device_file.st_dev &&
         file.st_ino == device_file.st_ino;
}

static const char *topology(void) { return getenv("AMDSIM_TOPOLOGY"); }

static const char *redirect(const char *path, char buffer[PATH_MAX]) {
  static const char real[] = "/sys/devices/virtual/kfd/kfd/topology";
  if (!topology() || !gpxi_starts_with(path, real)) return path;
  snprintf(buffer, PATH_MAX, "%s%s", topology(), path + strlen(real));
  return buffer;
}

INTERPOSED FILE *fopen(const char *path, const char *mode) {
  char buffer[PATH_MAX];
  FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  return next(redirect(path, buffer), mode);
}

INTERPOSED DIR *opendir(const char *path) {
  char buffer[PATH_MAX];
  DIR *(*next)(const char *) = dlsym(RTLD_NEXT, "opendir");
  return next(redirect(path, buffer));
}

INTERPOSED int open(const char *path, int flags, ...) {
  va_list args;
  va_start(args, flags);
  mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
  va_end(args);
  if (topology() && (strcmp(path, "/dev/kfd") == 0 || gpxi_starts_with(path, "/dev/dri/renderD")))
    return sim_open_device();
  int (*next)(const char *, int, ...) = dlsym(RTLD_NEXT, "open");
  return next(path, flags, mode);
}

INTERPOSED int ioctl(int fd, unsigned long code, ...) {
  va_list args;
  va_start(args, code);
  void *argument = va_arg(args, void *);
  va_end(args);
  if (!is_device(fd)) return (int)syscall(SYS_ioctl, fd, code, argument);
  if (_IOC_TYPE(code) == DRM_IOCTL_BASE) return 0;
  int error = driver_request(code, argument);
  if (error) errno = error;
  return error ? -1 : 0;
}

/* The runtime maps device memory over a range that it has reserved: that range becomes it. */
INTERPOSED void *mmap(void *address, size_t bytes, int protection, int flags, int fd,
                      off_t offset) {
  if (!is_device(fd))
    return (void *)syscall(SYS_mmap, address, bytes, protection, flags, fd, offset);
  protection = PROT_READ | PROT_WRITE;
  if (flags & MAP_FIXED) return mprotect(address, bytes, protection) == 0 ? address : MAP_FAILED;
  return (void *)syscall(SYS_mmap, address, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
}

/* HIP waits by spinning, which would take a CPU away from the interpreter. */
INTERPOSED hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal,
                                                        hsa_signal_condition_t condition,
                                                        hsa_signal_value_t value, uint64_t timeout,
                                                        hsa_wait_state_t state) {
  static __typeof__(hsa_signal_wait_scacquire) *_Atomic next;
  (void)state;
  if (!next) next = sim_runtime_function("hsa_signal_wait_scacquire");
  return next(signal, condition, value, timeout, HSA_WAIT_STATE_BLOCKED);
}

/* libdrm */

INTERPOSED int drmOpenRender(int minor);
INTERPOSED int drmClose(int fd);

int drmOpenRender(int minor) {
  (void)minor;
  return sim_open_device();
}

int drmClose(int fd) { return close(fd); }

INTERPOSED int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
                                        amdgpu_device_handle *device) {
  *major = 3;
  *minor = 57;
  *device = (amdgpu_device_handle)&device_fd;
  return is_device(fd) ? 0 : -EINVAL;
}

INTERPOSED int amdgpu_device_deinitialize(amdgpu_device_handle device) {
  (void)device;
  return 0;
}

INTERPOSED int amdgpu_device_get_fd(amdgpu_device_handle device) {
  (void)device;
  return sim_open_device();
}

INTERPOSED const char *amdgpu_get_marketing_name(amdgpu_device_handle device) {
  (void)device;
  return "Simulated AMD GPU";
}

INTERPOSED int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info) {
  (void)device;
  *info = (struct amdgpu_gpu_info){.family_id = sim_setting("AMDSIM_FAMILY"),
                                   .gpu_counter_freq = 100000 /* kHz */};
  return 0;
}

/* Graphs' allocations are mapped through libdrm. Memory keeps its contents while it is mapped, but
 * cannot be at two addresses. */

INTERPOSED int amdgpu_bo_import(amdgpu_device_handle device, enum amdgpu_bo_handle_type type,
                                uint32_t shared, struct amdgpu_bo_import_result *result) {
  (void)type, (void)shared;
  *result = (struct amdgpu_bo_import_result){.buf_handle = (amdgpu_bo_handle)device};
  return 0;
}

INTERPOSED int amdgpu_bo_export(amdgpu_bo_handle buffer, enum amdgpu_bo_handle_type type,
                                uint32_t *shared) {
  (void)buffer, (void)type;
  *shared = 1;
  return 0;
}

INTERPOSED int amdgpu_bo_free(amdgpu_bo_handle buffer) {
  (void)buffer;
  return 0;
}

INTERPOSED int amdgpu_bo_va_op(amdgpu_bo_handle buffer, uint64_t offset, uint64_t bytes,
                               uint64_t address, uint64_t flags, uint32_t operation) {
  (void)buffer, (void)offset, (void)flags;
  bool unmaps = operation == AMDGPU_VA_OP_UNMAP;
  (unmaps ? memory_close : memory_open)(address, bytes, UINT32_MAX);
  return mprotect((void *)address, bytes, unmaps ? PROT_NONE : PROT_READ | PROT_WRITE);
}
