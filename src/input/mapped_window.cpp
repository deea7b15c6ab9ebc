// A mapped file can shrink while it is read, as under logrotate's copytruncate. Touching the lost
// pages raises SIGBUS, whose handler maps zeros in their place and flags the mapping. A file that
// has grown again gives no signal, so find_modification() also rechecks the size and the bytes at
// both ends.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <optional>
#include <utility>

#include "logcrunch/core/error.h"
#include "logcrunch/core/machine.h"
#include "logcrunch/input/window.h"

namespace logcrunch {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
// Each release interrupts every other thread, so they are kept few.
constexpr std::size_t stretch_bytes = 4 * huge_page;

// Where the signal handler finds the live mappings, without a lock.
struct Guard {
  std::atomic<char*> begin;
  std::atomic<char*> end;
  std::atomic<bool> tripped;
};
std::array<Guard, 1024> guards;

void on_bus_error(int /*signal*/, siginfo_t* info, void* /*context*/) {
  char* address = static_cast<char*>(info->si_addr);
  for (Guard& guard : guards) {
    char* begin = guard.begin;
    char* end = guard.end;
    if (begin == nullptr || address < begin || address >= end) continue;
    guard.tripped = true;
    if (mmap(begin, static_cast<std::size_t>(end - begin), PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
      return;
    }
  }
  std::signal(SIGBUS, SIG_DFL);
}

Guard* claim_guard(char* begin, std::size_t size) {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGBUS, &action, nullptr);
  }();
  for (Guard& guard : guards) {
    char* vacant = nullptr;
    if (!guard.begin.compare_exchange_strong(vacant, begin)) continue;
    guard.tripped = false;
    guard.end = begin + size;
    return &guard;
  }
  return nullptr;
}

std::atomic<std::size_t> total_mapped_size;

// Under RLIMIT_AS a mapping competes with the hash tables, so all mappings share an eighth of it.
bool can_map(std::size_t size) {
  static const std::optional<std::size_t> limit = get_address_space_limit();
  return !limit || total_mapped_size + size + 2 * huge_page <= *limit / 8;
}

// The file, aligned to a huge page and followed by readable zeros.
struct Mapping {
  Mapping(int descriptor, std::size_t size)
      : reserved(size + 2 * huge_page),
        region(mmap(nullptr, reserved, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    total_mapped_size += reserved;
    if (region == MAP_FAILED) return;
    bytes = static_cast<char*>(region) + -reinterpret_cast<std::uintptr_t>(region) % huge_page;
    if (mmap(bytes, size, PROT_READ, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED) return;
    madvise(bytes, size, MADV_HUGEPAGE);  // What is not cached yet is then read in large pieces.
    madvise(bytes, size, MADV_SEQUENTIAL);
    guard = claim_guard(bytes, size + huge_page / 2);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (guard != nullptr) {
      guard->end = nullptr;
      guard->begin = nullptr;
    }
    if (region != MAP_FAILED) munmap(region, reserved);
    total_mapped_size -= reserved;
  }

  std::size_t reserved;
  void* region;
  char* bytes = nullptr;
  Guard* guard = nullptr;  // Null if the file could not be mapped.
};

// Mapped pages count as resident, so a stretch is released when the last chunk in it is done.
struct Stretch {
  Stretch(std::shared_ptr<Mapping> whole, std::size_t start)
      : mapping(std::move(whole)), begin(start), end(start) {}
  Stretch(const Stretch&) = delete;
  Stretch& operator=(const Stretch&) = delete;
  ~Stretch() { release_mapped_pages({mapping->bytes + begin, end - begin}); }

  std::shared_ptr<Mapping> mapping;
  std::size_t begin;
  std::size_t end;
};

using Ends = std::array<std::array<char, 128>, 2>;

// Without a descriptor it sees the ends through the mapping.
class MappingWitness : public Witness {
 public:
  MappingWitness(std::string name, std::shared_ptr<Mapping> mapping, std::size_t size, Ends ends)
      : name_(std::move(name)), mapping_(std::move(mapping)), size_(size), ends_(ends) {}

  void verify() const override {
    const auto holds = [&](const auto& end, std::size_t at) {
      return std::equal(end.begin(), end.end(), mapping_->bytes + at);
    };
    if (!holds(ends_[0], 0) || !holds(ends_[1], size_ - ends_[1].size()) ||
        mapping_->guard->tripped)
      throw Error(name_ + ": " + std::string(truncation_message));
  }

 private:
  std::string name_;
  std::shared_ptr<Mapping> mapping_;
  std::size_t size_;
  Ends ends_;
};

class MappedWindow : public Window {
 public:
  MappedWindow(const std::string& name, int descriptor, std::shared_ptr<Mapping> mapping,
               std::size_t start, std::size_t size)
      : descriptor_(descriptor),
        mapping_(std::move(mapping)),
        position_(start),
        size_(size),
        stretch_(std::make_shared<Stretch>(mapping_, start / stretch_bytes * stretch_bytes)),
        ends_(copy_mapped_ends()),
        witness_(std::make_shared<MappingWitness>(name, mapping_, size, ends_)) {}

  FillStatus fill_to(std::size_t size, int /*timeout_ms*/) override {
    prefault_huge_pages(get_text().substr(0, size));
    return size_ - position_ >= size ? FillStatus::filled : FillStatus::ended;
  }

  [[nodiscard]] std::string_view get_text() const override {
    return {mapping_->bytes + position_, size_ - position_};
  }

  std::shared_ptr<const void> consume_bytes(std::size_t size) override {
    position_ += size;
    const std::size_t boundary = position_ / stretch_bytes * stretch_bytes;
    if (boundary == stretch_->begin) return stretch_;
    // These bytes straddle two stretches, and hold both.
    stretch_->end = boundary;
    auto before = std::exchange(stretch_, std::make_shared<Stretch>(mapping_, boundary));
    return std::make_shared<std::array<std::shared_ptr<Stretch>, 2>>(std::array{before, stretch_});
  }

  // Large files take large chunks, which cost less; small ones are still shared among the workers.
  [[nodiscard]] std::size_t get_chunk_size() const override {
    return std::clamp<std::size_t>(size_ / 128, std::size_t{256} << 10, max_mapped_chunk_size);
  }

  [[nodiscard]] std::string_view find_modification() const override {
    struct stat status{};
    const bool shrunk =
        fstat(descriptor_, &status) != 0 || static_cast<std::size_t>(status.st_size) < size_;
    if (shrunk || read_ends() != ends_) return truncation_message;
    return mapping_->guard->tripped ? "the file was truncated, or its disk failed, during the read"
                                    : "";
  }

  [[nodiscard]] std::shared_ptr<const Witness> get_witness() const override { return witness_; }

 private:
  // The first access to an uncached file must be a page fault, which starts read-ahead in huge
  // pages. After a pread() it continues in small ones. The head comes last, as each fault resets
  // its state.
  [[nodiscard]] Ends copy_mapped_ends() const {
    Ends ends{};
    std::copy_n(mapping_->bytes + size_ - ends[1].size(), ends[1].size(), ends[1].begin());
    std::atomic_signal_fence(std::memory_order_seq_cst);
    std::copy_n(mapping_->bytes, ends[0].size(), ends[0].begin());
    return ends;
  }

  [[nodiscard]] Ends read_ends() const {
    Ends ends{};
    const auto last = static_cast<off_t>(size_ - ends[1].size());
    const bool whole = pread(descriptor_, ends[0].data(), ends[0].size(), 0) > 0 &&
                       pread(descriptor_, ends[1].data(), ends[1].size(), last) > 0;
    return whole ? ends : Ends{};
  }

  int descriptor_;
  std::shared_ptr<Mapping> mapping_;
  std::size_t position_;
  std::size_t size_;
  std::shared_ptr<Stretch> stretch_;
  Ends ends_;
  std::shared_ptr<const Witness> witness_;
};

}  // namespace

std::unique_ptr<Window> map_file(const std::string& name, int descriptor, std::uint64_t start,
                                 std::uint64_t size) {
  if (!can_map(size)) return nullptr;
  auto mapping = std::make_shared<Mapping>(descriptor, size);
  if (mapping->guard == nullptr) return nullptr;
  return std::make_unique<MappedWindow>(name, descriptor, std::move(mapping), start, size);
}

void prefault_huge_pages(std::string_view text) {
  const volatile char* bytes = text.data();
  for (std::size_t offset = -reinterpret_cast<std::uintptr_t>(bytes) % huge_page;
       offset < text.size(); offset += huge_page) {
    [[maybe_unused]] const char byte = bytes[offset];
  }
}

void release_mapped_pages(std::string_view text) {
  if (text.empty()) return;
  const std::size_t page_offset =
      reinterpret_cast<std::uintptr_t>(text.data()) % static_cast<std::size_t>(getpagesize());
  madvise(const_cast<char*>(text.data() - page_offset), text.size() + page_offset, MADV_DONTNEED);
}

}  // namespace logcrunch
