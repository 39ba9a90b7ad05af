#include "sw/elf/identity.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "isa/tables.hpp"
#include "sw/elf/note.hpp"

namespace pto::elf {
namespace {

constexpr NoteKind kIdentityNote{"PTO", 1};
constexpr std::string_view kAdvice = "assemble it again from its source with this toolchain";

struct IdentityField {
  const char* name;
  std::string_view value;
  std::string_view reason;  // as the specification's ABI vectors name it
};

constexpr std::array<IdentityField, 3> kFields{{
    {"release", isa::kRelease, "release-mismatch"},
    {"encoding_abi", isa::kEncodingAbi, "encoding-abi-mismatch"},
    {"encoding_projection_sha256", isa::kEncodingProjectionSha256, "encoding-hash-mismatch"},
}};

std::string text_of(const nlohmann::json& value) {
  return value.is_structured() ? "not a string" : value.dump();
}

}  // namespace

std::string identity_json() {
  nlohmann::json identity;
  for (const IdentityField& field : kFields) identity[field.name] = field.value;
  return identity.dump();
}

std::string identity_note() { return write_note(kIdentityNote, identity_json()); }

void check_identity(std::string_view json, const std::string& file_name) {
  const auto identity = nlohmann::json::parse(json, nullptr, false);
  if (!identity.is_object()) {
    throw InputError(fmt::format("{}: corrupt: its ISA identity is not a JSON object", file_name));
  }
  std::string differences;
  for (const IdentityField& field : kFields) {
    const auto found = identity.find(field.name);
    const bool missing = found == identity.end();
    if (!missing && found->is_string() && found->get<std::string>() == field.value) continue;
    differences += fmt::format("{}: {}: its {} is {}, but ours is \"{}\"\n", file_name,
                               missing ? "missing-identity" : field.reason, field.name,
                               missing ? "absent" : text_of(*found), field.value);
  }
  if (differences.empty()) return;
  throw InputError(
      fmt::format("{}{}: it was built for another ISA; {}", differences, file_name, kAdvice));
}

void check_notes(ByteReader notes, const std::string& file_name) {
  const std::vector<ByteReader> found = read_notes(notes, kIdentityNote);
  for (const ByteReader& description : found) {
    check_identity(description.rest(), file_name);
    if (description.rest() != identity_json()) {
      description.fail("corrupt: the ISA identity is not the three fields as sorted, compact JSON");
    }
  }
  if (!found.empty()) return;
  throw InputError(
      fmt::format("{}: missing-identity: it has no ISA identity in {}, and ours is {}; {}",
                  file_name, kIdentitySection, identity_json(), kAdvice));
}

}  // namespace pto::elf
