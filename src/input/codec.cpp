#include "logcrunch/input/codec.h"

#include <bzlib.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <new>
#include <vector>

#include "logcrunch/core/error.h"
#include "logcrunch/core/memory.h"
#include "logcrunch/input/segment_splitter.h"

namespace logcrunch {
namespace {

// ISA-L, liblzma and libbz2 share zlib's four fields. Some count in 32 bits, so they get slices.
template <class State, class Call>
auto run_on(State& state, std::string_view& in, std::span<char>& out, Call call) {
  constexpr std::size_t slice = std::size_t{1} << 30;
  const auto offered = static_cast<unsigned>(std::min(in.size(), slice));
  const auto room = static_cast<unsigned>(std::min(out.size(), slice));
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(in.data()));
  state.avail_in = offered;
  state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
  state.avail_out = room;
  const auto status = call();
  in.remove_prefix(offered - state.avail_in);
  out = out.subspan(room - state.avail_out);
  return status;
}

class Gzip : public Codec {
 public:
  Gzip() {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
  }
  Step step(std::string_view& in, std::span<char>& out) override {
    // isal_inflate() forgets a header that spans two calls, so the header is read apart.
    if (!past_header_) {
      const int status =
          run_on(state_, in, out, [&] { return isal_read_gzip_header(&state_, &header_); });
      past_header_ = status == ISAL_DECOMP_OK;
      if (!past_header_) return status == ISAL_END_INPUT ? Step::more : Step::damaged;
    }
    if (run_on(state_, in, out, [&] { return isal_inflate(&state_); }) != ISAL_DECOMP_OK) {
      return Step::damaged;
    }
    return state_.block_state == ISAL_BLOCK_FINISH ? Step::member_ended : Step::more;
  }

 private:
  inflate_state state_;
  isal_gzip_header header_{};
  bool past_header_ = false;
};

class Zstd : public Codec {
 public:
  Zstd() {
    if (!state_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax, 31);  // As `zstd --long=31` writes.
  }
  // A failed call does not report its progress. So each call either flushes output or gets at most
  // one block, which makes the text before damage independent of the sizes of `in` and `out`.
  Step step(std::string_view& in, std::span<char>& out) override {
    for (;;) {
      ZSTD_inBuffer from{in.data(), may_have_output_ ? 0 : std::min(in.size(), block_size_), 0};
      ZSTD_outBuffer to{out.data(), out.size(), 0};
      const std::size_t status = ZSTD_decompressStream(state_.get(), &to, &from);
      if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(status) != 0) {
        in.remove_prefix(from.size);
        return Step::damaged;
      }
      in.remove_prefix(from.pos);
      out = out.subspan(to.pos);
      if (status == 0) return Step::member_ended;
      block_size_ = status;
      may_have_output_ = out.empty();
      if (in.empty() || out.empty()) return Step::more;
    }
  }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::size_t block_size_ = 1;  // The input that completes the current block or header.
  bool may_have_output_ = false;
};

// The streaming decoder would allocate a window for each frame, and copy from it.
std::optional<std::size_t> decode_zstd_frames(std::string_view input, std::span<char> output) {
  const std::size_t size =
      ZSTD_decompress(output.data(), output.size(), input.data(), input.size());
  return ZSTD_isError(size) == 0 ? std::optional(size) : std::nullopt;
}

class Xz : public Codec {
 public:
  Xz() {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~Xz() override { lzma_end(&state_); }
  Step step(std::string_view& in, std::span<char>& out) override {
    switch (run_on(state_, in, out, [&] { return lzma_code(&state_, LZMA_RUN); })) {
      case LZMA_STREAM_END: return Step::member_ended;
      case LZMA_OK:
      case LZMA_BUF_ERROR: return Step::more;
      case LZMA_MEM_ERROR: throw std::bad_alloc();
      default: return Step::damaged;
    }
  }

 private:
  lzma_stream state_{};
};

class Bzip2 : public Codec {
 public:
  Bzip2() {
    state_.opaque = &allocations_;
    state_.bzalloc = allocate_pages;
    state_.bzfree = [](void*, void*) {};
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }
  Step step(std::string_view& in, std::span<char>& out) override {
    const int status = run_on(state_, in, out, [&] { return BZ2_bzDecompress(&state_); });
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_STREAM_END) return Step::member_ended;
    return status == BZ_OK ? Step::more : Step::damaged;
  }

 private:
  // The inverse transform reads a table of up to 3.6 MB at random, which is faster on huge pages.
  static void* allocate_pages(void* allocations, int count, int size) try {
    return static_cast<std::vector<Pages>*>(allocations)
        ->emplace_back(static_cast<std::size_t>(count) * static_cast<std::size_t>(size))
        .data();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }

  std::vector<Pages> allocations_;
  bz_stream state_{};
};

class Lz4 : public Codec {
 public:
  Lz4() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&state_, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
  }
  ~Lz4() override { LZ4F_freeDecompressionContext(state_); }
  Step step(std::string_view& in, std::span<char>& out) override {
    std::size_t input_size = in.size();
    std::size_t output_size = out.size();
    const std::size_t status =
        LZ4F_decompress(state_, out.data(), &output_size, in.data(), &input_size, nullptr);
    if (LZ4F_isError(status) != 0) return Step::damaged;
    in.remove_prefix(input_size);
    out = out.subspan(output_size);
    return status == 0 ? Step::member_ended : Step::more;
  }

 private:
  LZ4F_dctx* state_ = nullptr;
};

class Utf16 : public Codec {
 public:
  explicit Utf16(const char* charset) : state_(iconv_open("UTF-8", charset)) {
    if (reinterpret_cast<std::intptr_t>(state_) == -1) throw make_system_error("UTF-16");
  }
  ~Utf16() override { iconv_close(state_); }
  Step step(std::string_view& in, std::span<char>& out) override {
    char* from = const_cast<char*>(in.data());
    char* to = out.data();
    std::size_t left = in.size();
    std::size_t room = out.size();
    const bool failed = iconv(state_, &from, &left, &to, &room) == static_cast<std::size_t>(-1);
    in = {from, left};
    out = {to, room};
    return failed && errno == EILSEQ ? Step::damaged : Step::more;
  }

 private:
  iconv_t state_;
};

template <class Kind>
std::unique_ptr<Codec> open() {
  return std::make_unique<Kind>();
}

// A byte-order mark is converted like any other character, and removed from the UTF-8 text.
std::unique_ptr<Codec> open_utf16le() { return std::make_unique<Utf16>("UTF-16LE"); }
std::unique_ptr<Codec> open_utf16be() { return std::make_unique<Utf16>("UTF-16BE"); }

bool matches_pattern_byte(char pattern, char byte) {
  return pattern == '?' || (pattern == '_' ? byte >= ' ' && byte <= '~' : pattern == byte);
}

struct Mark {
  std::string_view bytes;  // '?' matches any byte, and '_' any printable ASCII character.
  Encoding encoding;
};

constexpr auto marks = std::to_array<Mark>({
    {"\x1F\x8B\x08", {"gzip", true, open<Gzip>, make_bgzf_splitter}},
    {"\x28\xB5\x2F\xFD", {"zstd", true, open<Zstd>, make_zstd_splitter, decode_zstd_frames}},
    // A skippable frame, as pzstd writes first.
    {"?\x2A\x4D\x18", {"zstd", true, open<Zstd>, make_zstd_splitter, decode_zstd_frames}},
    {"\xFD"
     "7zXZ",
     {"xz", true, open<Xz>, make_xz_splitter}},
    {"BZh?1AY&SY", {"bzip2", true, open<Bzip2>, make_bzip2_splitter}},
    {"BZh?\x17\x72\x45\x38\x50\x90", {"bzip2", true, open<Bzip2>, make_bzip2_splitter}},  // Empty.
    {"\x04\x22\x4D\x18", {"lz4", true, open<Lz4>}},
    {"\xFF\xFE", {"UTF-16", false, open_utf16le}},
    {"\xFE\xFF", {"UTF-16", false, open_utf16be}},
    {{"_\0_\0_\0_\0_\0", mark_bytes}, {"UTF-16", false, open_utf16le}},
    {{"\0_\0_\0_\0_\0_", mark_bytes}, {"UTF-16", false, open_utf16be}},
});

}  // namespace

const Encoding* find_encoding(std::string_view head, bool partial) {
  for (const Mark& mark : marks) {
    const std::string_view pattern = partial ? mark.bytes.substr(0, head.size()) : mark.bytes;
    if (std::ranges::equal(pattern, head.substr(0, pattern.size()), matches_pattern_byte)) {
      return &mark.encoding;
    }
  }
  return nullptr;
}

}  // namespace logcrunch
