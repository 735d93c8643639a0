/* Disassembles with comgr, the compiler library that AMD's runtime has loaded. */
#include "t/hip/machine/code.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/map.h"

/* What comgr's callbacks are given. */
typedef struct request {
  const machine_launch *launch;
  char text[256];
} request;

typedef u64 read_fn(u64 from, char *to, u64 bytes, void *user);
typedef void print_fn(const char *text, void *user);
typedef void annotate_fn(u64 address, void *user);
typedef int create_fn(const char *isa, read_fn *, print_fn *, annotate_fn *, u64 *disassembler);
typedef int disassemble_fn(u64 disassembler, u64 address, void *user, u64 *bytes);

/* All the simulated devices of a process have the same processor. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map objects;
static disassemble_fn *disassemble;
static u64 disassembler;

static u64 read_code(u64 from, char *to, u64 bytes, void *user) {
  const machine_launch *launch = ((const request *)user)->launch;
  bytes = GPXI_MIN(bytes, launch->code_bytes - from);
  memcpy(to, launch->code + from, bytes);
  return bytes;
}

static void keep_text(const char *text, void *user) {
  request *asked = user;
  snprintf(asked->text, sizeof asked->text, "%s", text);
}

static void ignore_address(u64 address, void *user) { (void)address, (void)user; }

static void open_disassembler(const char *name) {
  void *comgr = dlopen("libamd_comgr.so.3", RTLD_NOW | RTLD_NOLOAD);
  if (!comgr) comgr = dlopen("libamd_comgr.so.2", RTLD_NOW | RTLD_NOLOAD);
  create_fn *create = comgr ? dlsym(comgr, "amd_comgr_create_disassembly_info") : NULL;
  char isa[64];
  snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", name);
  if (!create || create(isa, read_code, keep_text, ignore_address, &disassembler) != 0) {
    gpxi_print_error("amdsim: the runtime's comgr has no disassembler for %s\n", name);
    abort();
  }
  disassemble = dlsym(comgr, "amd_comgr_disassemble_instruction");
}

static processor processor_named(const char *name) {
  if (gpxi_starts_with(name, "gfx12")) return GFX12;
  if (gpxi_starts_with(name, "gfx11")) return GFX11;
  return gpxi_starts_with(name, "gfx94") ? GFX942 : GFX90A;
}

code *code_of(const machine_launch *launch) {
  const gpxi_digest *key = &launch->code_digest;
  pthread_mutex_lock(&lock);
  code *self = gpxi_map_get(&objects, key, sizeof *key);
  if (!self) {
    self = machine_allocate(sizeof *self + launch->code_bytes / 4 * sizeof *self->decoded);
    self->words = launch->code_bytes / 4;
    if (gpxi_map_put(&objects, key, sizeof *key, self) != GPX_OK) abort();
  }
  pthread_mutex_unlock(&lock);
  return self;
}

const instruction *code_decode(code *self, const machine_launch *launch, u64 offset) {
  pthread_mutex_lock(&lock);
  if (!disassemble) open_disassembler(launch->processor);
  if (!self->decoded[offset / 4]) {
    request asked = {.launch = launch};
    u32 encoding;
    u64 bytes = sizeof encoding;
    memcpy(&encoding, launch->code + offset, sizeof encoding);
    if (disassemble(disassembler, offset, &asked, &bytes) != 0)
      snprintf(asked.text, sizeof asked.text, ".long 0x%08x", encoding);
    self->decoded[offset / 4] =
        decode(processor_named(launch->processor), asked.text, encoding, (u32)bytes);
  }
  pthread_mutex_unlock(&lock);
  return self->decoded[offset / 4];
}
