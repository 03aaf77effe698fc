// The host's imports, as docs/sandbox.md specifies them.
#pragma once
#include <stddef.h>
#include <wasi/api.h>

#define IMPORT(module, name) __attribute__((import_module(module), import_name(name)))

IMPORT("orrery_v1", "read") void host_read(void *to);
IMPORT("orrery_v1", "write") void host_write(const void *from, size_t length);
IMPORT("orrery_v1", "trap") _Noreturn void host_trap(int kind, const void *from, size_t length);
IMPORT("orrery_v1", "format_float") int host_format_float(double value, int verb, int precision, int bits, char *to, size_t room);
IMPORT("orrery_v2", "end") void host_end(void);
IMPORT("orrery_v3", "file") int host_file(const char *path, size_t length);

IMPORT("wasi_snapshot_preview1", "clock_time_get") int host_clock(int id, uint64_t precision, uint64_t *time);
IMPORT("wasi_snapshot_preview1", "fd_write") int host_print(int fd, const __wasi_iovec_t *parts, size_t count, size_t *written);
IMPORT("wasi_snapshot_preview1", "poll_oneoff")
int host_poll(const __wasi_subscription_t *wanted, __wasi_event_t *events, size_t count, size_t *happened);

// WASI(name) defines the symbol by which libc would import that call, so that
// the linker binds libc to the definition. It returns an errno, or 0.
#define WASI(name) int __imported_wasi_snapshot_preview1_##name
