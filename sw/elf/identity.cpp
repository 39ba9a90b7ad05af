#include "sw/elf/identity.hpp"

#include <elf.h>

#include <array>
#include <nlohmann/json.hpp>

#include "isa/tables.hpp"

namespace pto::elf {
namespace {

constexpr std::string_view kOwner{"PTO\0", 4};
constexpr uint32_t kIdentityType = 1;
constexpr uint64_t kNoteAlignment = 4;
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

std::string identity_note() {
  const std::string json = identity_json();
  std::string note;
  append(note, Elf64_Nhdr{kOwner.size(), static_cast<uint32_t>(json.size()), kIdentityType});
  note.append(kOwner).append(json);
  note.resize(align_up(note.size(), kNoteAlignment));
  return note;
}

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
  bool found = false;
  while (!notes.empty()) {
    const auto header = notes.read<Elf64_Nhdr>("a note's header");
    const auto padded = [&](uint32_t size) {
      return notes.take(align_up(size, kNoteAlignment), "a note").part(0, size, "a note");
    };
    const ByteReader owner = padded(header.n_namesz);
    const ByteReader description = padded(header.n_descsz);
    if (owner.rest() != kOwner || header.n_type != kIdentityType) continue;
    check_identity(description.rest(), file_name);
    if (description.rest() != identity_json()) {
      description.fail("corrupt: the ISA identity is not the three fields as sorted, compact JSON");
    }
    found = true;
  }
  if (found) return;
  throw InputError(
      fmt::format("{}: missing-identity: it has no ISA identity in {}, and ours is {}; {}",
                  file_name, kIdentitySection, identity_json(), kAdvice));
}

}  // namespace pto::elf
