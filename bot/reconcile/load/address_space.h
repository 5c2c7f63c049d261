// Keeps thread stacks from using all of a limited address space. The C libraries do not survive a failed allocation.
#pragma once

#include <sys/mman.h>

#include <cstddef>

namespace bot {

/// Whether the address space has room for another thread's stack and a reserve for the heap.
inline bool has_room_for_thread() {
  constexpr size_t required_size = size_t{56} << 20;
  void* mapping = mmap(nullptr, required_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return false;
  munmap(mapping, required_size);
  return true;
}

}  // namespace bot
