#include "sw/cli/bindings.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/model/number.hpp"

namespace pto::cli {
namespace {

namespace fs = std::filesystem;
using isa::DataType;

// An executable gives only a symbol's bytes. The rest comes from flags, or else from its input.
struct Symbol {
  std::string name;
  std::span<uint8_t> bytes;
  std::optional<DataType> type;
  std::optional<npy::Shape> shape;
  std::optional<npy::Header> opaque;  // of an input whose type nothing names
  bool filled = false;
};

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> cause, Values&&... values) {
  throw InputError(fmt::format(cause, std::forward<Values>(values)...));
}

bool names_npy(const fs::path& path) { return strcasecmp(path.extension().c_str(), ".npy") == 0; }

std::optional<uint64_t> to_number(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(hex ? 2 : 0);
  uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, hex ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

DataType to_type(const std::string& text) {
  const auto type = npy::type_named(text);
  if (!type) refuse("expected an element type, such as FP32, FP16, BF16, E4M3, S8 or U32");
  return *type;
}

npy::Shape to_shape(std::string_view text) {
  npy::Shape shape;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX,", start), text.size());
    const auto extent = to_number(text.substr(start, end - start));
    if (!extent || shape.size() == npy::kMaxDimensions) refuse("expected a shape, such as 64x32");
    shape.push_back(*extent);
    start = end + 1;
  }
  return shape;
}

npy::Shape squeezed(npy::Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// The symbol's shape, for elements of that type.
npy::Shape shape_of(const Symbol& symbol, DataType type) {
  const size_t size = symbol.bytes.size();
  npy::Shape shape = symbol.shape.value_or(npy::Shape{size * 8 / model::element_bits(type)});
  if (npy::header_of(type, shape).bytes() != size) {
    refuse("the symbol has {} bytes, which is not {} {}{}", size,
           symbol.shape ? npy::to_string(shape) : "whole elements of", name(type),
           symbol.type ? "" : "; --type sets the elements");
  }
  return shape;
}

uint64_t integer_bits(std::string_view text, size_t size) {
  const bool negative = text.starts_with('-');
  const auto magnitude = to_number(text.substr(negative ? 1 : 0));
  const uint64_t ones = UINT64_MAX >> (64 - 8 * size);
  if (!magnitude || *magnitude > (negative ? ones / 2 + 1 : ones)) {
    refuse("expected an integer that fits in {} bytes; other numbers need a floating --type", size);
  }
  return negative ? -*magnitude : *magnitude;
}

uint64_t float_bits(std::string_view text, DataType type) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  const auto bits = npy::encode(type, number);
  if (result.ec != std::errc() || result.ptr != end || !bits) {
    refuse("expected a number that {} can hold", name(type));
  }
  return *bits;
}

class Binder {
 public:
  Binder(sim::Program& program, npy::IntegerFiles integers)
      : program_(program), integers_(integers) {}

  void declare(const std::string& name, DataType type, const npy::Shape& shape) {
    find(name).type = type;
    find(name).shape = shape;
  }

  void describe(const RunArguments& arguments) {
    for (const std::string& argument : arguments.types) {
      if (argument.find('=') == std::string::npos) {
        at("--type", argument, [&] {
          set_once(common_type_, to_type(argument));
          if (arguments.inputs.empty() && arguments.expect.files.empty()) {
            refuse("a type alone is for input files; say whose it is, as SYMBOL={}", argument);
          }
        });
      } else {
        each("--type", {argument},
             [](Symbol& symbol, const std::string& text) { set_once(symbol.type, to_type(text)); });
      }
    }
    each("--shape", arguments.shapes,
         [](Symbol& symbol, const std::string& text) { set_once(symbol.shape, to_shape(text)); });
  }

  void fill(const RunArguments& arguments) {
    each("--in", arguments.inputs, [this](Symbol& symbol, const std::string& path) {
      put(symbol, read(symbol, path, true).bytes);
    });
    each("--arg", arguments.values, [](Symbol& symbol, const std::string& text) {
      const size_t size = symbol.bytes.size();
      const size_t least = symbol.type ? npy::header_of(*symbol.type).item_bytes : 1;
      if (size < least || size > sizeof(uint64_t)) {
        refuse("the symbol has {} bytes, and a value has {} to 8", size, least);
      }
      const bool floating = symbol.type && model::is_float(*symbol.type);
      const uint64_t bits = floating ? float_bits(text, *symbol.type) : integer_bits(text, size);
      put(symbol, {reinterpret_cast<const char*>(&bits), size});
    });
  }

  std::vector<Expectation> expect(const ExpectArguments& arguments) {
    std::vector<Expectation> expectations;
    const bool exact = arguments.tolerance.exact();
    each("--expect", arguments.files, [&](Symbol& symbol, const std::string& path) {
      // Within a tolerance, the reference is the file's own numbers, however precise they are.
      npy::Array golden = read(symbol, path, exact);
      if (!exact && !symbol.type)
        refuse("a tolerance needs numbers; give --type {}=TYPE", symbol.name);
      expectations.push_back({symbol.name, path, symbol.bytes, symbol.type.value_or(golden.type),
                              std::move(golden), arguments.tolerance});
    });
    return expectations;
  }

  std::vector<Output> save(const RunArguments& arguments) {
    std::vector<Output> outputs;
    std::set<fs::path> paths;
    each("--out", arguments.outputs, [&](Symbol& symbol, const std::string& path) {
      require_writable(path);
      if (!paths.insert(fs::absolute(path).lexically_normal()).second) {
        refuse("another --out writes that file");
      }
      outputs.push_back({path, symbol.bytes, std::nullopt});
      if (!names_npy(path)) return;
      const DataType type = symbol.type.value_or(DataType::kU8);
      outputs.back().array =
          symbol.opaque ? *symbol.opaque : npy::header_of(type, shape_of(symbol, type));
    });
    return outputs;
  }

 private:
  // Gives an error its place, which is the flag as it was typed.
  template <typename Act>
  static void at(std::string_view flag, const std::string& argument, Act act) {
    try {
      act();
    } catch (const InputError& error) {
      refuse("{} {}: {}", flag, argument, error.what());
    }
  }

  void each(std::string_view flag, const std::vector<std::string>& arguments,
            const std::function<void(Symbol&, const std::string&)>& act) {
    for (const std::string& argument : arguments) {
      at(flag, argument, [&] {
        const size_t equals = argument.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size()) {
          refuse("expected a symbol, then = and its file or value");
        }
        act(find(argument.substr(0, equals)), argument.substr(equals + 1));
      });
    }
  }

  template <typename T>
  static void set_once(std::optional<T>& setting, const T& value) {
    if (setting && *setting != value) refuse("an earlier flag says otherwise");
    setting = value;
  }

  static void put(Symbol& symbol, std::string_view bytes) {
    if (std::exchange(symbol.filled, true)) refuse("an earlier flag fills that symbol");
    std::ranges::copy(bytes, symbol.bytes.begin());
  }

  Symbol& find(const std::string& name) {
    Symbol& symbol = symbols_[name];
    symbol.name = name;
    symbol.bytes = program_.symbol(name);
    return symbol;
  }

  // The type in which to take a file's elements. Opaque ones that nothing names stay bits.
  DataType choose_type(Symbol& symbol, const npy::Header& header) const {
    const auto own = npy::own_type(header);
    const bool unchosen = npy::has_default_type(header);
    if (!symbol.type) symbol.type = own && !unchosen ? own : common_type_;
    if (symbol.type) return *symbol.type;
    if (unchosen) {
      refuse(
          "the file is {}, NumPy's default; say what the kernel's elements are, such as with "
          "--type {}={}",
          npy::to_string(header), symbol.name, header.kind == 'f' ? "FP16" : "S8");
    }
    symbol.opaque = header;
    return npy::own_type({'u', header.item_bytes, {}}).value_or(DataType::kU8);
  }

  // A file that fits the symbol, and tells it the type and shape that it lacks.
  npy::Array read(Symbol& symbol, const std::string& path, bool converted) const {
    const size_t size = symbol.bytes.size();
    std::string bytes = read_file(path);
    if (!names_npy(path) && !npy::is_npy(bytes)) {
      if (bytes.size() != size)
        refuse("the file holds {} bytes, but the symbol has {}", bytes.size(), size);
      if (!symbol.type && !symbol.shape) return {DataType::kU8, {size}, std::move(bytes)};
      const DataType type = symbol.type.value_or(DataType::kU8);
      return {type, shape_of(symbol, type), std::move(bytes)};
    }
    const npy::Header header = npy::unpack(bytes, path);
    const DataType type = choose_type(symbol, header);
    npy::Array array = npy::interpret(header, std::move(bytes), type,
                                      symbol.opaque ? npy::IntegerFiles::kBits : integers_);
    // Only the flag can say that the last half of a row's last byte is padding.
    const bool pairs = array.shape != header.shape;
    if (pairs && symbol.shape && npy::header_of(type, *symbol.shape).shape == header.shape) {
      array.shape = *symbol.shape;
    }
    if (symbol.shape && squeezed(*symbol.shape) != squeezed(array.shape)) {
      refuse("the file's shape is {}, but the symbol's is {}", npy::to_string(array.shape),
             npy::to_string(*symbol.shape));
    }
    if (symbol.shape && model::element_bits(array.type) >= 8) array.shape = *symbol.shape;
    if (const uint64_t held = npy::header_of(type, array.shape).bytes(); held != size) {
      refuse("the file holds {} bytes ({}{}), but the symbol has {}", held, npy::to_string(header),
             array.type == type ? "" : fmt::format(" as {}", name(type)), size);
    }
    if (!symbol.shape) symbol.shape = array.shape;
    return converted ? npy::convert(std::move(array), type) : array;
  }

  sim::Program& program_;
  npy::IntegerFiles integers_;
  std::map<std::string, Symbol> symbols_;
  std::optional<DataType> common_type_;
};

}  // namespace

void Output::write() const {
  const std::string_view data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  write_file(path, array ? npy::pack(*array, data) : data);
}

void require_writable(const fs::path& path) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: cannot be written: {}", path.string(), cause));
  };
  std::error_code unknown;
  if (path == "-") refuse("standard output is for the report");
  if (fs::is_directory(path, unknown)) refuse("it is a folder");
  const fs::path tested = fs::exists(path, unknown) ? path : fs::absolute(path).parent_path() / "";
  if (access(tested.c_str(), W_OK) != 0) refuse(std::generic_category().message(errno));
}

Bindings bind_symbols(const RunArguments& arguments, sim::Program& program) {
  Binder binder(program, arguments.integers);
  binder.describe(arguments);
  binder.fill(arguments);
  std::vector<Expectation> expectations = binder.expect(arguments.expect);
  return {binder.save(arguments), std::move(expectations)};
}

std::vector<Expectation> expect_matrix(ExpectArguments arguments, sim::Program& program,
                                       const std::string& symbol, DataType type,
                                       const npy::Shape& shape, npy::IntegerFiles integers) {
  for (std::string& file : arguments.files) {
    if (!file.starts_with(symbol + "=")) file.insert(0, symbol + "=");
  }
  Binder binder(program, integers);
  binder.declare(symbol, type, shape);
  return binder.expect(arguments);
}

}  // namespace pto::cli
