#include "sw/elf/raw.hpp"

#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sw/elf/identity.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {
namespace {

using nlohmann::json;

uint64_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint64_t number_of(const json& record, const char* key, const std::string& file_name) {
  const auto found = record.find(key);
  if (found == record.end() || !found->is_number_unsigned() ||
      found->get<uint64_t>() > kMaxAddress) {
    throw InputError(fmt::format("{}: '{}' is missing, or is no address or size", file_name, key));
  }
  return found->get<uint64_t>();
}

}  // namespace

RawImage make_raw(const Image& image) {
  RawImage raw;
  const uint64_t base = image.segments.front().address;
  for (const Image::Segment& segment : image.segments) {
    const uint64_t end = segment.address + segment.size;
    if (segment.bytes.empty() && end == image.stack_pointer) continue;
    if (end - base > kMaxProgramBytes) {
      throw InputError(fmt::format("a raw image of {} bytes is past the limit of {}", end - base,
                                   kMaxProgramBytes));
    }
    raw.bytes.resize(end - base);
    raw.bytes.replace(segment.address - base, segment.bytes.size(), segment.bytes);
  }
  json manifest = json::parse(identity_json());
  manifest["base"] = base;
  manifest["size"] = raw.bytes.size();
  manifest["crc32"] = checksum(raw.bytes);
  manifest["entry"] = image.entry;
  manifest["stack_pointer"] = image.stack_pointer;
  manifest["memory_end"] = image.memory_end;
  json& symbols = manifest["symbols"] = json::object();
  for (const Image::Symbol& symbol : image.symbols) {
    // .set can put a symbol below address 0, or far beyond the program.
    if (symbol.address > kMaxAddress) continue;
    if (!symbol.global && symbols.contains(symbol.name)) continue;
    symbols[symbol.name] = {{"address", symbol.address}, {"size", symbol.size}};
  }
  raw.manifest = manifest.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
  return raw;
}

Image load_raw(const RawImage& raw, const std::string& manifest_name) {
  check_identity(raw.manifest, manifest_name);
  const json manifest = json::parse(raw.manifest);
  const auto number = [&](const char* key) { return number_of(manifest, key, manifest_name); };
  if (number("size") != raw.bytes.size() || number("crc32") != checksum(raw.bytes)) {
    throw InputError(fmt::format(
        "{}: it is for {} bytes with the CRC {:#010x}, but the image has {} with {:#010x}",
        manifest_name, number("size"), number("crc32"), raw.bytes.size(), checksum(raw.bytes)));
  }
  Image image;
  image.segments.push_back({number("base"), raw.bytes.size(), raw.bytes, true});
  image.entry = number("entry");
  image.stack_pointer = number("stack_pointer");
  image.memory_end = std::max(number("memory_end"), number("base") + raw.bytes.size());
  if (const auto symbols = manifest.find("symbols"); symbols != manifest.end()) {
    for (const auto& [name, symbol] : symbols->items()) {
      image.symbols.push_back({name, number_of(symbol, "address", manifest_name),
                               number_of(symbol, "size", manifest_name), true, false});
    }
  }
  std::ranges::stable_sort(image.symbols, {}, &Image::Symbol::address);
  return image;
}

std::filesystem::path manifest_path(std::filesystem::path raw_path) { return raw_path += ".json"; }

}  // namespace pto::elf
