#include "sw/npy/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "sw/base/error.hpp"
#include "sw/base/file_kind.hpp"
#include "sw/npy/literal.hpp"

namespace pto::npy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = kMagic.size() + 2;  // after the major and the minor version

// The fields of the header's dictionary.
class HeaderReader {
 public:
  HeaderReader(std::string_view file, const std::string& name) : name_(name) {
    if (!is_npy(file) && !kMagic.starts_with(file)) {
      const auto kind = recognise_file(file);
      throw InputError(fmt::format("{}: this is {}not a .npy file; save one array with numpy.save",
                                   name, kind ? *kind + ", " : ""));
    }
    require(file, 0, kLengthOffset + 2);
    const auto version = static_cast<uint8_t>(file[kMagic.size()]);
    if (version < 1 || version > 3) {
      fail_at(name, kMagic.size(), fmt::format(".npy version {} is not supported", version));
    }
    const size_t length_bytes = version == 1 ? 2 : 4;
    const size_t start = kLengthOffset + length_bytes;
    require(file, kLengthOffset, start);
    uint32_t length = 0;
    std::memcpy(&length, &file[kLengthOffset], length_bytes);
    data_offset_ = start + length;
    require(file, start, data_offset_);
    dictionary_ = parse_literal(file.substr(0, data_offset_), start, name);
    if (dictionary_.kind != Kind::kDictionary) fail(dictionary_, "expected a dictionary");
  }

  [[nodiscard]] size_t data_offset() const { return data_offset_; }

  [[nodiscard]] Dtype dtype() const {
    const Literal* descr = &field("descr");
    // (type, ()) is that type.
    if (descr->kind == Kind::kTuple && descr->items.size() == 2 &&
        descr->items[1].kind == Kind::kTuple && descr->items[1].items.empty()) {
      descr = &descr->items.front();
    }
    const auto dtype = parse_dtype(descr->text);
    if (!dtype) fail(*descr, "the elements must be plain real numbers");
    if (!std::has_single_bit(dtype->item_bytes) || dtype->item_bytes > sizeof(uint64_t)) {
      fail(*descr,
           fmt::format("an element has {} bytes, and must have 1, 2, 4 or 8", dtype->item_bytes));
    }
    return *dtype;
  }

  [[nodiscard]] bool fortran_order() const {
    const Literal& order = field("fortran_order");
    if (order.kind != Kind::kBool) fail(order, "expected True or False");
    return order.number != 0;
  }

  [[nodiscard]] Shape shape() const {
    const Literal& tuple = field("shape");
    if (tuple.kind == Kind::kInteger) return {tuple.number};  // (6), without its comma
    if (tuple.kind != Kind::kTuple) fail(tuple, "expected the shape in parentheses");
    if (tuple.items.size() > kMaxDimensions) fail(tuple, "there are too many dimensions");
    Shape extents;
    for (const Literal& extent : tuple.items) {
      if (extent.kind != Kind::kInteger) fail(extent, "expected a number");
      extents.push_back(extent.number);
    }
    return extents;
  }

 private:
  using Kind = Literal::Kind;

  [[noreturn]] void fail(const Literal& literal, std::string_view cause) const {
    fail_at(name_, literal.offset, cause);
  }

  void require(std::string_view file, size_t from, size_t end) const {
    if (end <= file.size()) return;
    fail_at(name_, from,
            fmt::format("{}: it has {} bytes, and a .npy header needs at least {}",
                        file.empty() ? "the file is empty" : "the file ends inside its header",
                        file.size(), end));
  }

  // As in Python, the last of equal keys counts.
  [[nodiscard]] const Literal& field(std::string_view key) const {
    for (size_t end = dictionary_.items.size(); end != 0; end -= 2) {
      if (dictionary_.items[end - 2].text == key) return dictionary_.items[end - 1];
    }
    fail(dictionary_, fmt::format("the header has no '{}'", key));
  }

  const std::string& name_;
  Literal dictionary_;
  size_t data_offset_ = 0;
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

}  // namespace

uint64_t Header::bytes() const {
  uint64_t total = item_bytes;
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total)) total = UINT64_MAX;
  }
  return total;
}

uint64_t count(const Shape& shape) { return Header{'u', 1, shape}.bytes(); }

Header header_of(isa::DataType type) {
  using enum isa::DataType;
  const isa::DataTypeInfo& info = isa::info(type);
  Header header{'V', element_bits(type) / 8, {}};
  if (header.item_bytes == 0) return {'u', 1, {}};
  if (type == kFP64 || type == kFP32 || type == kTF32 || type == kHF32 || type == kFP16) {
    header.kind = 'f';
  } else if (info.kind != isa::NumberKind::kFloat) {
    header.kind = info.kind == isa::NumberKind::kSigned ? 'i' : 'u';
  }
  return header;
}

std::string to_string(const Shape& shape) {
  return shape.empty() ? "one" : fmt::to_string(fmt::join(shape, "x"));
}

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
  const HeaderReader reader(bytes, file_name);
  const Dtype dtype = reader.dtype();
  const bool fortran = reader.fortran_order();
  Header header{dtype.kind, dtype.item_bytes, reader.shape(),
                dtype.kind == 'V' && dtype.order == '<'};

  const size_t held = bytes.size() - reader.data_offset();
  if (held != header.bytes()) {
    throw InputError(fmt::format("{}: offset {}: {} bytes of data follow, but {} takes {}",
                                 file_name, reader.data_offset(), held, to_string(header),
                                 header.bytes()));
  }
  bytes.erase(0, reader.data_offset());
  for (size_t i = 0; dtype.order == '>' && i < held; i += header.item_bytes) {
    std::reverse(bytes.data() + i, bytes.data() + i + header.item_bytes);
  }
  if (fortran) bytes = in_c_order(header, bytes);
  return header;
}

std::string pack(const Header& header, std::string_view elements) {
  constexpr size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 header.item_bytes == 1 || header.kind == 'V' ? '|' : '<',
                                 header.kind, header.item_bytes, fmt::join(header.shape, ", "),
                                 header.shape.size() == 1 ? "," : "");
  const size_t lead = kLengthOffset + 2;
  text.append(kAlignment - 1 - (lead + text.size()) % kAlignment, ' ');
  text += '\n';
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return (file += text) += elements;
}

}  // namespace pto::npy
