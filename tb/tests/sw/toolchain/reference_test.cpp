// The toolchain against the specification's catalogs and ABI vectors, and upstream's encodings.

#include <random>
#include <sstream>

#include "sw/asm/cursor.hpp"
#include "tb/tests/sw/catalog.hpp"
#include "tb/tests/sw/toolchain/identity.hpp"

namespace pto::test {
namespace {

using nlohmann::json;
using Reference = ReferenceTest;

// Bytes of the form. Each field has the value that `choose` gives, or the next legal one.
template <typename Choose>
std::string instance_of(const json& form, const Choose& choose) {
  uint64_t word = catalog::fixed_bits(form, "match");
  for (const json& field : form["fields"]) {
    const uint64_t values = uint64_t{1} << field["width"].get<int>();
    uint64_t value = choose(field) % values;
    while (!catalog::allows(form, field, value))
      value = (value + 1) % std::min<uint64_t>(values, 64);
    word = catalog::with_value(word, catalog::bits_of(field), value);
  }
  return bytes_of(word, form["length_bits"].get<size_t>() / 8);
}

TEST_F(Reference, EveryRowOfUpstreamsEncodingsAssemblesToItsBytes) {
  std::istringstream rows(read_file(PTO_REFERENCE "/field/encodings.tsv"));
  int count = 0;
  std::string bytes;
  std::string text;
  std::string source;
  std::getline(rows, text);
  while (std::getline(rows, bytes, '\t') && std::getline(rows, text, '\t') &&
         std::getline(rows, source)) {
    EXPECT_EQ(hex_of(text), bytes) << text;
    EXPECT_EQ(hex_of(canonical(text)), bytes) << text;
    ++count;
  }
  EXPECT_GE(count, 268);
}

TEST_F(Reference, EveryFormOfTheCatalogsRoundTrips) {
  json forms = read_spec("scalar-forms.json")["forms"];
  const json commands = read_spec("command-forms.json")["forms"];
  forms.insert(forms.end(), commands.begin(), commands.end());
  ASSERT_EQ(forms.size(), 540U);
  std::mt19937_64 random(5);
  for (const json& form : forms) {
    for (int trial = 0; trial < 20; ++trial) {
      const std::string bytes = instance_of(form, [&](const json&) { return random(); });
      const std::string text = as::disassemble_bytes(bytes);
      ASSERT_THAT(text, Not(StartsWith("."))) << form["form_id"] << as::to_hex(bytes);
      ASSERT_EQ(hex_of(text), as::to_hex(bytes)) << text;
    }
  }
}

// Each register field holds a0, a1 and so on, in the order that the catalog's template names them.
TEST_F(Reference, RegistersAreWrittenInTheCatalogsOrder) {
  const json forms = read_spec("scalar-forms.json")["forms"];
  for (const json& form : forms) {
    const std::string pattern = as::lower(form["asm"].get<std::string>());
    std::map<size_t, std::string> order;
    for (const json& field : form["fields"]) {
      std::string name = as::lower(field["name"].get<std::string>());
      if (name.starts_with("regdst")) name = name == "regdst" ? "->" : name.substr(3);
      const size_t at = pattern.find(name, pattern.find(' '));
      const bool is_register = name.starts_with("src") || name.starts_with("dst") || name == "->";
      if (is_register && at != std::string::npos) order[at] = field["name"];
    }
    const std::string text = as::disassemble_bytes(instance_of(form, [&](const json& field) {
      uint64_t number = 2;
      for (const auto& [at, name] : order) {
        if (name == field["name"]) return number;
        ++number;
      }
      return uint64_t{0};
    }));
    size_t at = text.find(' ');
    for (size_t i = 0; i < order.size(); ++i) {
      at = text.find(fmt::format("a{}", i), at);
      ASSERT_NE(at, std::string::npos) << text << pattern;
    }
    // The same registers are inside the brackets.
    const auto commas_before = [](const std::string& line) {
      const std::string operands =
          line.substr(std::min(line.rfind('}', line.find('[')) + 1, line.size()));
      return std::ranges::count(operands.substr(0, operands.find('[')), ',');
    };
    if (pattern.find('[') != std::string::npos) {
      EXPECT_EQ(commas_before(text), commas_before(pattern)) << text << pattern;
    }
  }
}

TEST_F(Reference, EveryAbiVectorHolds) {
  const json cases = read_spec("pto-isa-0582-abi-vectors.json")["cases"];
  ASSERT_GE(cases.size(), 10U);
  const auto notes = [](const json& identity) {
    return identity.is_null() ? "" : note_of(identity.dump());
  };
  for (const json& each : cases) {
    const std::string outcome = refusal([&] {
      if (each["stage"] == "link") {
        std::vector<elf::Object> objects;
        for (const json& identity : each["inputs"]) {
          const std::string file = small_object(objects.empty() ? "main" : "other");
          objects.push_back(elf::read_elf(with_notes(file, notes(identity)), "k.o"));
        }
        as::link_program(objects);
      } else if (each["stage"] == "load") {
        elf::load(with_notes(small_executable(), notes(each["image"])), "k.elf");
      } else {
        elf::RawImage raw = elf::make_raw(elf::load(small_executable(), "k.elf"));
        json manifest = json::parse(raw.manifest);
        manifest.update(each["image"]);
        elf::load_raw({raw.bytes, manifest.dump()}, "k.bin.json");
      }
    });
    EXPECT_THAT(outcome, HasSubstr(each.value("reason", "(accepted)"))) << each["id"];
  }
}

}  // namespace
}  // namespace pto::test
