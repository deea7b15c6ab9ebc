#include "logcrunch/aggregate/key_packer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "logcrunch/core/simd.h"

namespace logcrunch {
namespace {

constexpr std::uint8_t extended_tag = 254;
constexpr std::uint8_t missing_tag = 255;
constexpr std::size_t max_prefix_size = 32;
constexpr std::size_t max_tag_size = 1 + sizeof(std::uint32_t);
constexpr std::size_t min_copy_size = 32;

std::size_t get_max_packed_size(Cell cell, Type type) {
  return holds_text(type) ? max_tag_size + cell.size() : 1 + sizeof(Cell);
}

// Returns the end of the encoded cell. A copy of a fixed size needs no branch on the size of the
// text, so it may write up to `CopySize` bytes past that end.
template <std::size_t CopySize>
[[gnu::always_inline]] inline char* pack_cell(Cell cell, Type type, char* out) {
  static_assert(CopySize < std::min<std::size_t>(padding, extended_tag));
  if (!holds_text(type)) {
    const bool is_extended = cell.high() != 0;
    *out++ = static_cast<char>(is_extended ? extended_tag : 0);
    std::memcpy(out, &cell, sizeof cell);
    return out + (is_extended ? sizeof cell : sizeof(std::uint64_t));
  }
  const auto size = static_cast<std::uint32_t>(cell.size());
  if (size <= CopySize) [[likely]] {
    *out++ = static_cast<char>(size | (cell.missing() ? missing_tag : 0));
    std::memcpy(out, cell.data(), CopySize);
    return out + size;
  }
  *out++ = static_cast<char>(std::min<std::uint32_t>(size, extended_tag));
  if (size >= extended_tag)
    out = std::ranges::copy(std::bit_cast<std::array<char, 4>>(size), out).out;
  return std::ranges::copy(cell.text(), out).out;
}

template <bool IsText>
Cell unpack_cell(const char*& input) {
  const auto tag = static_cast<std::uint8_t>(*input++);
  if constexpr (!IsText) {
    const Cell cell = tag == 0 ? Cell(Number{load<std::uint64_t>(input)}) : load<Cell>(input);
    input += tag == 0 ? sizeof(std::uint64_t) : sizeof(Cell);
    return cell;
  }
  if (tag == missing_tag) return {};
  std::uint32_t size = tag;
  if (tag == extended_tag) [[unlikely]] {
    size = load<std::uint32_t>(input);
    input += sizeof size;
  }
  input += size;
  return {input - size, size};
}

}  // namespace

bool has_identical_cells(const Column& cells, const Selection& rows) {
  const Cell first = cells[rows[0]];
  if (cells[rows[rows.size() - 1]].number() != first.number()) return false;
  using Words [[gnu::vector_size(sizeof(Cell))]] = std::uint64_t;
  Words differences{};
#pragma GCC unroll 4
  for (const std::size_t row : rows)
    differences |= std::bit_cast<Words>(cells[row]) ^ std::bit_cast<Words>(first);
  return (differences[0] | differences[1]) == 0;
}

void KeyPacker::unpack_column(Type type, std::span<const char*> inputs, Column& cells) {
  if (holds_text(type)) {
    for (std::size_t row = 0; row < inputs.size(); ++row)
      cells[row] = unpack_cell<true>(inputs[row]);
  } else {
    for (std::size_t row = 0; row < inputs.size(); ++row)
      cells[row] = unpack_cell<false>(inputs[row]);
  }
}

const Column& KeyPacker::pack_keys(std::span<const Type> types, std::span<const Column* const> keys,
                                   const Selection& rows) {
  scratch_.clear();
  if (types.empty()) {
    for (const std::size_t row : rows) packed_keys_[row] = {no_text.data(), 0};
    return packed_keys_;
  }
  // Leading keys that all rows share, such as the day, are packed once.
  std::array<char, max_prefix_size + min_copy_size> prefix{};
  std::size_t prefix_size = 0;
  std::size_t first_key = 0;
  const std::size_t last_key = types.size() - 1;
  for (; first_key < last_key; ++first_key) {
    const Cell cell = (*keys[first_key])[rows[0]];
    if (prefix_size + get_max_packed_size(cell, types[first_key]) > max_prefix_size ||
        !has_identical_cells(*keys[first_key], rows)) {
      break;
    }
    const char* end = pack_cell<min_copy_size>(cell, types[first_key], &prefix[prefix_size]);
    prefix_size = static_cast<std::size_t>(end - prefix.data());
  }

  std::size_t max_total_size = rows.size() * prefix_size;
  std::size_t text_size = 0;  // Of all rows of the last key.
  for (std::size_t key = first_key; key <= last_key; ++key) {
    text_size = 0;
    if (holds_text(types[key])) {
      for (const std::size_t row : rows) text_size += (*keys[key])[row].size();
    }
    max_total_size += text_size + rows.size() * get_max_packed_size(Cell(), types[key]);
  }

  // The excess bytes of a copy are overwritten by the next key, or fall in the arena's padding.
  char* const buffer = scratch_.allocate(max_total_size);
  const auto pack_rows = [=, this, &rows]<std::size_t CopySize> {
    char* out = buffer;
    const Column& last_cells = *keys[last_key];
    const Type last_type = types[last_key];
    for (const std::size_t row : rows) {
      const char* const start = out;
      std::memcpy(out, prefix.data(), max_prefix_size);
      out += prefix_size;
      for (std::size_t key = first_key; key < last_key; ++key)
        out = pack_cell<min_copy_size>((*keys[key])[row], types[key], out);
      out = pack_cell<CopySize>(last_cells[row], last_type, out);
      packed_keys_[row] = {start, static_cast<std::size_t>(out - start)};
    }
  };
  const std::size_t mean_size = text_size / rows.size();
  if (mean_size <= 16) {
    pack_rows.operator()<min_copy_size>();
  } else if (mean_size <= 48) {
    pack_rows.operator()<64>();
  } else {
    pack_rows.operator()<160>();
  }
  return packed_keys_;
}

}  // namespace logcrunch
