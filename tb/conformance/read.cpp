#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/base/file_kind.hpp"
#include "tb/conformance/vector.hpp"

namespace pto::conformance {
namespace {

using nlohmann::json;

struct Line {
  std::string place;  // file:line
  std::string_view text;

  [[noreturn]] void fail(size_t offset, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", place, offset + 1, cause));
  }

  // The parser keeps no positions, so a fault's column is found by walking the text, which is known
  // to be valid. This gives the start of the value after the next of `separators` at this depth.
  [[nodiscard]] size_t after(size_t offset, std::string_view separators) const {
    bool quoted = false;
    for (int depth = 0; offset < text.size(); ++offset) {
      const char c = text[offset];
      if (c == '"') quoted = !quoted;
      if (quoted && c == '\\') ++offset;
      if (quoted) continue;
      if (depth == 0 && separators.find(c) != std::string_view::npos) {
        return text.find_first_not_of(" \t", offset + 1);
      }
      if (c == '{' || c == '[') ++depth;
      if ((c == '}' || c == ']') && --depth < 0) break;
    }
    return std::string_view::npos;
  }
};

// A value, with its name and its place in the line.
class Field {
 public:
  Field(const Line& line, const json& value, std::string name, size_t offset)
      : line_(line), value_(value), name_(std::move(name)), offset_(offset) {}

  [[noreturn]] void fail(std::string_view cause, size_t within = 0) const {
    line_.fail(offset_ + within, fmt::format("{} {}", name_.empty() ? "a vector" : name_, cause));
  }

  Field operator[](const std::string& key) const {
    if (!value_.is_object()) fail("must be an object");
    if (!value_.contains(key)) fail(fmt::format("has no \"{}\"", key));
    size_t at = line_.after(offset_, "{");
    while (at != std::string_view::npos && !line_.text.substr(at).starts_with('"' + key + '"')) {
      at = line_.after(at, ",");
    }
    return {line_, value_.at(key), name_.empty() ? key : name_ + "." + key,
            at == std::string_view::npos ? offset_ : line_.after(at, ":")};
  }

  [[nodiscard]] std::vector<Field> items() const {
    if (!value_.is_array()) fail("must be an array");
    std::vector<Field> items;
    size_t at = line_.after(offset_, "[");
    for (const json& item : value_) {
      items.emplace_back(line_, item, fmt::format("{}[{}]", name_, items.size()), at);
      at = line_.after(at, ",");
    }
    return items;
  }

  [[nodiscard]] uint64_t number(uint64_t most = UINT64_MAX) const {
    if (!value_.is_number_unsigned() || value_.get<uint64_t>() > most) {
      fail(fmt::format("must be a whole number from 0 to {}", most));
    }
    return value_.get<uint64_t>();
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_.is_string()) fail("must be a string");
    return value_.get_ref<const std::string&>();
  }

 private:
  const Line& line_;
  const json& value_;
  std::string name_;
  size_t offset_;
};

std::vector<uint8_t> read_hex(const Field& field) {
  const std::string& digits = field.text();
  const size_t stray = digits.find_first_not_of("0123456789abcdefABCDEF");
  if (stray != std::string::npos) field.fail("must hold only hexadecimal digits", stray + 1);
  if (digits.size() % 2 != 0) field.fail("has an odd number of digits");
  std::vector<uint8_t> bytes(digits.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&digits[2 * i], &digits[2 * i + 2], bytes[i], 16);
  }
  return bytes;
}

std::vector<Bytes> read_bytes(const Field& list) {
  std::vector<Bytes> all;
  for (const Field& item : list.items()) {
    Bytes bytes{item["address"].number(kMemoryBytes), read_hex(item["hex"])};
    if (bytes.address + bytes.values.size() > kMemoryBytes) {
      item.fail(fmt::format("ends beyond the {} bytes of memory", kMemoryBytes));
    }
    all.push_back(std::move(bytes));
  }
  return all;
}

json parse(const Line& line) {
  // The parser's messages read "[json.exception...] parse error at line 1, column 9: cause".
  const auto cause = [](std::string_view message, std::string_view lead) {
    constexpr size_t kMostText = 160;
    return message.substr(message.find(lead) + lead.size(), kMostText);
  };
  try {
    return json::parse(line.text);
  } catch (const json::parse_error& error) {
    line.fail(error.byte - 1, cause(error.what(), ": "));
  } catch (const json::exception& error) {
    line.fail(0, cause(error.what(), "] "));
  }
}

Vector read_vector(const Line& line) {
  const json value = parse(line);
  const Field top(line, value, "", line.text.find_first_not_of(" \t"));
  Vector vector;
  vector.name = top["name"].text();
  vector.entry = top["entry"].number();
  vector.memory = read_bytes(top["memory"]);
  const Field expect = top["expect"];
  const auto fault = isa::from_name<isa::FaultClass>(expect["fault"].text());
  if (!fault) expect["fault"].fail("is not the name of a fault class");
  vector.fault = *fault;
  vector.pc = expect["pc"].number();
  if (has_address(vector.fault)) vector.address = expect["address"].number();
  const uint64_t every_flag = (1U << isa::rows<isa::NumericFlag>().size()) - 1;
  vector.flags = static_cast<unsigned>(expect["flags"].number(every_flag));
  vector.writes = read_bytes(expect["writes"]);
  return vector;
}

}  // namespace

std::vector<Vector> read_vectors(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  const std::optional<std::string> kind = recognise_file(text);
  if (kind && *kind != kVectorFile && *kind != kJsonText) {
    throw InputError(fmt::format("{}: this is {}, not {}", path.string(), *kind, kVectorFile));
  }
  std::vector<Vector> vectors;
  for (size_t start = 0, number = 1; start < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', start), text.size());
    const Line line{fmt::format("{}:{}", path.string(), number),
                    std::string_view(text).substr(start, end - start)};
    if (line.text.find_first_not_of(" \t\r") != std::string_view::npos) {
      vectors.emplace_back(read_vector(line)).file = path.string();
    }
    start = end + 1;
  }
  if (vectors.empty()) throw InputError(path.string() + ":1:1: the file holds no vectors");
  return vectors;
}

}  // namespace pto::conformance
