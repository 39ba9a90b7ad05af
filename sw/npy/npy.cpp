#include "sw/npy/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "sw/base/error.hpp"

namespace pto::npy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;  // after the major and the minor version

// Reads the header, which is the text of a Python dictionary.
class Reader {
 public:
  Reader(std::string_view file, const std::string& name) : text_(file), name_(name) {
    if (file.starts_with("PK\3\4")) fail("this is a .npz archive; save one array with numpy.save");
    if (!is_npy(file) && !kMagic.starts_with(file)) fail("this is not a .npy file");
    require(kLengthOffset + 2);
    at_ = kMagic.size();
    const uint64_t version = integer(1);
    if (version < 1 || version > 3) fail(fmt::format(".npy version {} is not supported", version));
    at_ = kLengthOffset;
    const uint64_t length = integer(version == 1 ? 2 : 4);
    require(length);
    text_ = file.substr(0, at_ + length);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: offset {}: {}", name_, at_, cause));
  }

  [[nodiscard]] size_t data_offset() const { return text_.size(); }

  void seek(std::string_view key) {
    const size_t found = text_.find(fmt::format("'{}':", key));
    if (found == std::string_view::npos) fail(fmt::format("the header has no '{}'", key));
    at_ = text_.find(':', found) + 1;
  }

  bool accept(std::string_view word) {
    at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  char one_of(std::string_view characters, std::string_view cause) {
    if (at_ >= text_.size() || characters.find(text_[at_]) == std::string_view::npos) fail(cause);
    return text_[at_++];
  }

  uint64_t number() {
    uint64_t value = 0;
    const auto result = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (result.ec != std::errc()) fail("expected a number");
    at_ = static_cast<size_t>(result.ptr - text_.data());
    return value;
  }

 private:
  void require(uint64_t bytes) const {
    if (at_ + bytes <= text_.size()) return;
    fail(fmt::format("{}: it has {} bytes, and a .npy header needs at least {}",
                     text_.empty() ? "the file is empty" : "the file ends inside its header",
                     text_.size(), at_ + bytes));
  }

  uint64_t integer(size_t bytes) {
    require(bytes);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; ++i)
      value |= uint64_t{static_cast<uint8_t>(text_[at_++])} << 8 * i;
    return value;
  }

  std::string_view text_;
  const std::string& name_;
  size_t at_ = 0;
};

std::string in_c_order(const Header& header, std::string_view fortran) {
  std::vector<uint64_t> extents = header.shape;
  std::erase(extents, 1);
  std::vector<uint64_t> strides;
  strides.reserve(extents.size());
  for (uint64_t stride = header.item_bytes; const uint64_t extent : extents) {
    strides.push_back(std::exchange(stride, stride * extent));
  }
  std::string elements;
  elements.reserve(fortran.size());
  std::vector<uint64_t> index(extents.size());
  for (uint64_t offset = 0; elements.size() < fortran.size();) {
    elements += fortran.substr(offset, header.item_bytes);
    for (size_t axis = extents.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < extents[axis]) break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return elements;
}

std::string joined(const Shape& shape, std::string_view separator) {
  std::string text;
  for (const uint64_t extent : shape) {
    text += fmt::format("{}{}", text.empty() ? "" : separator, extent);
  }
  return text;
}

}  // namespace

uint64_t Header::bytes() const {
  uint64_t total = item_bytes;
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total)) total = UINT64_MAX;
  }
  return total;
}

Header header_of(isa::DataType type) {
  using enum isa::DataType;
  const isa::DataTypeInfo& info = isa::info(type);
  Header header{'V', (1U << info.bits_log2) / 8, {}};
  if (header.item_bytes == 0) return {'u', 1, {}};
  if (type == kFP64 || type == kFP32 || type == kTF32 || type == kHF32 || type == kFP16) {
    header.kind = 'f';
  } else if (info.kind != isa::NumberKind::kFloat) {
    header.kind = info.kind == isa::NumberKind::kSigned ? 'i' : 'u';
  }
  return header;
}

std::string to_string(const Shape& shape) { return shape.empty() ? "one" : joined(shape, "x"); }

std::string item_name(const Header& header) {
  if (header.kind == 'b') return "bool";
  constexpr std::string_view kKinds = "iufV";
  constexpr std::array kNames{"int", "uint", "float", "void"};
  return fmt::format("{}{}", kNames.at(kKinds.find(header.kind)), 8 * header.item_bytes);
}

std::string to_string(const Header& header) {
  return fmt::format("{} {}", to_string(header.shape), item_name(header));
}

bool is_npy(std::string_view file) { return file.starts_with(kMagic); }

Header unpack(std::string& bytes, const std::string& file_name) {
  constexpr std::string_view kNotNumbers = "the elements must be plain real numbers";
  Reader reader(bytes, file_name);
  Header header;
  reader.seek("descr");
  if (!reader.accept("'")) reader.fail(kNotNumbers);
  const bool big_endian = reader.one_of("<>|=", kNotNumbers) == '>';
  header.kind = reader.one_of("biufV", kNotNumbers);
  header.item_bytes = reader.number();
  if (header.kind == 'b' && header.item_bytes != 1) reader.fail(kNotNumbers);
  if (!std::has_single_bit(header.item_bytes) || header.item_bytes > sizeof(uint64_t)) {
    reader.fail(
        fmt::format("an element has {} bytes, and must have 1, 2, 4 or 8", header.item_bytes));
  }

  reader.seek("fortran_order");
  const bool fortran = reader.accept("True");
  if (!fortran && !reader.accept("False")) reader.fail("expected True or False");

  reader.seek("shape");
  if (!reader.accept("(")) reader.fail("expected the shape in parentheses");
  while (!reader.accept(")")) {
    if (header.shape.size() == kMaxDimensions) reader.fail("there are too many dimensions");
    header.shape.push_back(reader.number());
    reader.accept(",");
  }

  const size_t held = bytes.size() - reader.data_offset();
  if (held != header.bytes()) {
    throw InputError(fmt::format("{}: offset {}: {} bytes of data follow, but {} takes {}",
                                 file_name, reader.data_offset(), held, to_string(header),
                                 header.bytes()));
  }
  bytes.erase(0, reader.data_offset());
  for (size_t i = 0; big_endian && i < held; i += header.item_bytes) {
    std::reverse(bytes.data() + i, bytes.data() + i + header.item_bytes);
  }
  if (fortran) bytes = in_c_order(header, bytes);
  return header;
}

std::string pack(const Header& header, std::string_view elements) {
  constexpr size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 header.item_bytes == 1 || header.kind == 'V' ? '|' : '<',
                                 header.kind, header.item_bytes, joined(header.shape, ", "),
                                 header.shape.size() == 1 ? "," : "");
  const size_t lead = kLengthOffset + 2;
  text.append(kAlignment - 1 - (lead + text.size()) % kAlignment, ' ');
  text += '\n';
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return (file += text) += elements;
}

}  // namespace pto::npy
