#include "sw/cli/bindings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"

namespace pto::cli {
namespace {

namespace fs = std::filesystem;

struct Binding {
  std::string place;  // the flag as it was given
  std::string symbol;
  std::string text;
  std::span<uint8_t> bytes;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place, cause));
  }
};

std::vector<Binding> parse(std::string_view flag, const std::vector<std::string>& arguments,
                           sim::Program& program) {
  std::vector<Binding> bindings;
  for (const std::string& argument : arguments) {
    Binding& binding = bindings.emplace_back();
    binding.place = fmt::format("{} {}", flag, argument);
    const size_t equals = argument.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size()) {
      binding.fail("expected a symbol, then = and its file or value");
    }
    binding.symbol = argument.substr(0, equals);
    binding.text = argument.substr(equals + 1);
    try {
      binding.bytes = program.symbol(binding.symbol);
    } catch (const InputError& error) {
      binding.fail(error.what());
    }
  }
  return bindings;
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

// Returns the array's header, if the file has one.
std::optional<npy::Header> put_file(const Binding& input) {
  std::string data = read_file(input.text);
  std::optional<npy::Header> header;
  if (names_npy(input.text) || npy::is_npy(data)) header = npy::unpack(data, input.text);
  if (data.size() != input.bytes.size()) {
    input.fail(fmt::format("the file holds {} bytes{}, but the symbol has {}", data.size(),
                           header ? " (" + npy::to_string(*header) + ")" : "", input.bytes.size()));
  }
  std::ranges::copy(data, input.bytes.begin());
  return header;
}

void put_value(const Binding& binding) {
  const size_t size = binding.bytes.size();
  if (size == 0 || size > sizeof(uint64_t)) {
    binding.fail(fmt::format("the symbol has {} bytes, and a value has 1 to 8", size));
  }
  const bool negative = binding.text.starts_with('-');
  const auto magnitude = to_number(std::string_view(binding.text).substr(negative ? 1 : 0));
  const uint64_t ones = UINT64_MAX >> (64 - 8 * size);
  if (!magnitude || *magnitude > (negative ? ones / 2 + 1 : ones)) {
    binding.fail(fmt::format("expected an integer that fits in {} bytes", size));
  }
  const uint64_t value = negative ? -*magnitude : *magnitude;
  for (size_t i = 0; i < size; ++i) binding.bytes[i] = static_cast<uint8_t>(value >> (8 * i));
}

npy::Header flat_array(const Binding& binding) {
  const auto type = isa::from_name<isa::DataType>(binding.text);
  if (!type || *type == isa::DataType::kNone) {
    binding.fail("expected an element type, such as FP32, FP16, BF16, S8 or U32");
  }
  npy::Header header = npy::header_of(*type);
  if (binding.bytes.size() % header.item_bytes != 0) {
    binding.fail(fmt::format("the symbol's {} bytes are not whole elements", binding.bytes.size()));
  }
  header.shape = {binding.bytes.size() / header.item_bytes};
  return header;
}

void reshape(const Binding& binding, npy::Header& header) {
  header.shape.clear();
  for (size_t start = 0; start <= binding.text.size();) {
    const size_t end = std::min(binding.text.find_first_of("xX,", start), binding.text.size());
    const auto extent = to_number(std::string_view(binding.text).substr(start, end - start));
    if (!extent) binding.fail("expected a shape, such as 64x32");
    header.shape.push_back(*extent);
    start = end + 1;
  }
  if (header.bytes() != binding.bytes.size()) {
    binding.fail(fmt::format("the symbol has {} bytes, which is not {}; --type sets the elements",
                             binding.bytes.size(), npy::to_string(header)));
  }
}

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

std::vector<Output> bind_symbols(const RunArguments& arguments, sim::Program& program) {
  std::map<std::string, npy::Header> arrays;
  const auto array_of = [&](const Binding& binding) -> npy::Header& {
    npy::Header bytes = npy::header_of(isa::DataType::kU8);
    bytes.shape = {binding.bytes.size()};
    return arrays.try_emplace(binding.symbol, bytes).first->second;
  };
  for (const Binding& input : parse("--in", arguments.inputs, program)) {
    if (const auto header = put_file(input)) array_of(input) = *header;
  }
  for (const Binding& value : parse("--arg", arguments.values, program)) put_value(value);
  for (const Binding& type : parse("--type", arguments.types, program)) {
    array_of(type) = flat_array(type);
  }
  for (const Binding& shape : parse("--shape", arguments.shapes, program)) {
    reshape(shape, array_of(shape));
  }
  std::vector<Output> outputs;
  for (const Binding& output : parse("--out", arguments.outputs, program)) {
    require_writable(output.text);
    outputs.push_back({output.text, output.bytes, std::nullopt});
    if (names_npy(output.text)) outputs.back().array = array_of(output);
  }
  return outputs;
}

}  // namespace pto::cli
