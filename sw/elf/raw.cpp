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

uint64_t number_of(const json& record, const char* key) {
  const auto found = record.find(key);
  if (found == record.end() || !found->is_number_unsigned() ||
      found->get<uint64_t>() > kMaxAddress) {
    throw InputError(fmt::format("'{}' is missing, or is no address or size", key));
  }
  return found->get<uint64_t>();
}

json record_of(const Image::Symbol& symbol) {
  json record{{"address", symbol.address}, {"size", symbol.size}};
  const Declaration& declared = symbol.declared;
  if (symbol.executable) record["code"] = true;
  if (symbol.object) record["object"] = true;
  if (declared.type) record["type"] = info(*declared.type).name;
  if (declared.shape) record["shape"] = *declared.shape;
  if (declared.input) record["input"] = true;
  return record;
}

bool flag_of(const json& record, const char* key, const std::string& symbol) {
  const auto found = record.find(key);
  if (found == record.end()) return false;
  if (found->is_boolean()) return found->get<bool>();
  throw InputError(fmt::format("the '{}' of '{}' is not true or false", key, symbol));
}

Declaration declaration_of(const json& record, const std::string& symbol) {
  Declaration declared;
  if (const auto type = record.find("type"); type != record.end()) {
    if (type->is_string()) declared.type = isa::from_name<isa::DataType>(type->get<std::string>());
    if (!declared.type) throw InputError(fmt::format("'{}' has an unknown type", symbol));
  }
  if (const auto shape = record.find("shape"); shape != record.end()) {
    if (!shape->is_array() || !std::all_of(shape->begin(), shape->end(), [](const json& extent) {
          return extent.is_number_unsigned();
        })) {
      throw InputError(fmt::format("the shape of '{}' is not a list of whole numbers", symbol));
    }
    declared.shape = shape->get<std::vector<uint64_t>>();
  }
  declared.input = flag_of(record, "input", symbol);
  return declared;
}

Image::Symbol symbol_of(const std::string& name, const json& record, const Image& image) {
  Image::Symbol symbol{name, number_of(record, "address"), number_of(record, "size"), true};
  symbol.executable = flag_of(record, "code", name);
  symbol.object = flag_of(record, "object", name);
  symbol.declared = declaration_of(record, name);
  check_declaration(symbol.declared, name, symbol.size);
  const bool within = symbol.address >= image.segments.front().address &&
                      symbol.address + symbol.size <= image.memory_end;
  if (within || symbol.declared == Declaration{}) return symbol;
  throw InputError(fmt::format("'{}' lies outside the program", name));
}

Requirements requirements_of(const json& manifest) {
  const auto record = manifest.find("requires");
  if (record == manifest.end()) return {};
  if (!record->is_object()) throw InputError("'requires' is not a JSON object");
  const auto number = [&](const char* key) -> uint64_t {
    const auto found = record->find(key);
    if (found == record->end()) return 0;
    if (found->is_number_unsigned()) return found->get<uint64_t>();
    throw InputError(fmt::format("the '{}' that it requires is not a whole number", key));
  };
  return make_requirements(number("pes"), number("hand_bytes"), number("shared_bytes"),
                           number("max_cycles"), number("nv_clear"));
}

std::vector<Reference> references_of(const json& manifest) {
  std::vector<Reference> references;
  for (const json& record : manifest.value("references", json::array())) {
    const auto& names = Reference::kKindNames;
    const auto kind = record.find("kind");
    const auto* name = kind != record.end() && kind->is_string()
                           ? std::ranges::find(names, kind->get<std::string>())
                           : names.end();
    if (name == names.end()) throw InputError("an unknown kind of reference");
    references.push_back({static_cast<Reference::Kind>(name - names.begin()),
                          number_of(record, "address"), number_of(record, "target")});
  }
  return references;
}

// Its errors lack the manifest's name.
Image image_of(const RawImage& raw) {
  const json manifest = json::parse(raw.manifest);
  const auto number = [&](const char* key) { return number_of(manifest, key); };
  if (number("size") != raw.bytes.size() || number("crc32") != checksum(raw.bytes)) {
    throw InputError(
        fmt::format("it is for {} bytes with the CRC {:#010x}, but the image has {} with {:#010x}",
                    number("size"), number("crc32"), raw.bytes.size(), checksum(raw.bytes)));
  }
  Image image;
  image.segments.push_back({number("base"), raw.bytes.size(), raw.bytes, true});
  image.entry = number("entry");
  image.stack_pointer = number("stack_pointer");
  image.memory_end = std::max(number("memory_end"), number("base") + raw.bytes.size());
  image.requirements = requirements_of(manifest);
  image.references = references_of(manifest);
  if (const auto symbols = manifest.find("symbols"); symbols != manifest.end()) {
    for (const auto& [name, symbol] : symbols->items()) {
      image.symbols.push_back(symbol_of(name, symbol, image));
    }
  }
  std::ranges::stable_sort(image.symbols, {}, &Image::Symbol::address);
  return image;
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
    symbols[symbol.name] = record_of(symbol);
  }
  if (const Requirements& required = image.requirements; required != Requirements{}) {
    manifest["requires"] = {{"pes", required.pes},
                            {"hand_bytes", required.hand_bytes},
                            {"shared_bytes", required.shared_bytes}};
    if (required.max_cycles != 0) manifest["requires"]["max_cycles"] = required.max_cycles;
    if (required.nv_clear) manifest["requires"]["nv_clear"] = 1;
  }
  for (const Reference& reference : image.references) {
    manifest["references"].push_back(
        {{"kind", Reference::kKindNames.at(static_cast<size_t>(reference.kind))},
         {"address", reference.address},
         {"target", reference.target}});
  }
  raw.manifest = manifest.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
  return raw;
}

Image load_raw(const RawImage& raw, const std::string& manifest_name) {
  check_identity(raw.manifest, manifest_name);
  try {
    return image_of(raw);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", manifest_name, error.what()));
  }
}

std::filesystem::path manifest_path(std::filesystem::path raw_path) { return raw_path += ".json"; }

}  // namespace pto::elf
