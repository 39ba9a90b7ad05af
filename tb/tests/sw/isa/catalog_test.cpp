// Compares the tables in isa/ with the specification's catalogs.

#include "tb/tests/sw/catalog.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sw/isa/instruction.hpp"

namespace pto::isa {
namespace {

using namespace test::catalog;

class Catalog : public test::ReferenceTest {
 protected:
  static json totality() { return read_spec("pto-isa-0582-encoding-totality.json"); }

  // A variant is a form with another encoding.
  static std::vector<json> forms() {
    std::vector<json> all;
    for (const char* name : {"scalar-forms.json", "command-forms.json"}) {
      const json catalog = read_spec(name);
      for (const json& form : catalog["forms"]) {
        all.push_back(form);
        for (const json& variant : form.value("encoding_variants", json::array())) {
          all.push_back(form);
          all.back()["encoding"] = variant["encoding"];
        }
      }
    }
    return all;
  }
};

// The form with the least legal value in each field.
uint64_t witness(const json& form) {
  uint64_t word = fixed_bits(form, "match");
  for (const json& field : form["fields"]) {
    uint64_t value = 0;
    while (!allows(form, field, value)) ++value;
    word = with_value(word, bits_of(field), value);
  }
  return word;
}

// The catalog writes TMATMULMX.ACC as TMATMUL_MX_ACC.
TileOp op_named(std::string name) {
  if (const size_t mx = name.find("_MX"); mx != std::string::npos) name.erase(mx, 1);
  std::ranges::replace(name, '_', '.');
  return from_name<TileOp>(name).value();
}

TEST_F(Catalog, HasOurIdentity) {
  const json catalog = totality();
  EXPECT_EQ(text(catalog["release"]), kRelease);
  EXPECT_EQ(text(catalog["encoding_abi"]), kEncodingAbi);
  EXPECT_EQ(text(catalog["encoding_projection_sha256"]), kEncodingProjectionSha256);
}

TEST_F(Catalog, HasExactlyOurForms) {
  std::set<Form> seen;
  for (const json& form : forms()) {
    SCOPED_TRACE(text(form["form_id"]));
    const Instruction ours = decode(witness(form)).value();
    EXPECT_TRUE(ours.legal());
    EXPECT_TRUE(seen.insert(ours.form).second);
    EXPECT_EQ(info(ours.form).mnemonic, text(form["mnemonic"]));
    EXPECT_EQ(8 * ours.bytes, form["length_bits"].get<unsigned>());
    const std::string family = text(form["semantic_family"]);
    EXPECT_EQ(info(ours.form).form_class,
              from_name<FormClass>(family).value_or(FormClass::kCommand));

    // We count a field that can only be zero among the fixed bits.
    uint64_t mask = fixed_bits(form, "mask");
    for (const json& field : form["fields"]) {
      if (field["name"] == "simm17" && !allows(form, field, 1)) {
        mask = with_value(mask, bits_of(field), ~uint64_t{0});
      }
    }
    EXPECT_EQ(encoding(ours.form).mask, mask);
    EXPECT_EQ(encoding(ours.form).match, fixed_bits(form, "match"));
  }
  EXPECT_EQ(seen.size(), 540 + 5);
  EXPECT_EQ(seen.size(), rows<Form>().size());
}

TEST_F(Catalog, PlacesAndConstrainsEveryFieldAsWeDo) {
  for (const json& form : forms()) {
    const Instruction ours = decode(witness(form)).value();
    for (const json& field : form["fields"]) {
      SCOPED_TRACE(text(form["form_id"]) + " " + text(field["name"]));
      const std::vector<unsigned> bits = bits_of(field);
      const uint64_t all = with_value(0, bits, ~uint64_t{0});
      if ((all & ~encoding(ours.form).mask) == 0) continue;
      // These two make up our Selector, which the test of the TEPL words covers.
      if (field["name"] == "Mode" || field["name"] == "Function") continue;
      const auto places = encoding(ours.form).placements;
      const auto place =
          std::ranges::find(places, all, [](const Placement& each) { return each.insert(0, -1); });
      ASSERT_NE(place, places.end());
      for (size_t i = 0; i < bits.size(); ++i) {
        EXPECT_EQ(place->insert(0, int64_t{1} << i), uint64_t{1} << bits[i]);
      }
      // The catalog leaves these to the executable specification, which extends their sign.
      const std::set<Form> upper{Form::kLUI, Form::kADDTPC, Form::kHL_ADDTPC};
      EXPECT_EQ(place->is_signed, field["signedness"] == "signed" ||
                                      (upper.contains(ours.form) && place->field == Field::kImm));
      for (int64_t value = 0; value <= std::min<int64_t>(place->max(), 127); ++value) {
        EXPECT_EQ(place->accepts(value), allows(form, field, static_cast<uint64_t>(value)))
            << value;
      }
    }
  }
}

TEST_F(Catalog, AddressesMemoryAsWeDo) {
  for (const json& form : forms()) {
    if (!form.contains("agu")) continue;
    SCOPED_TRACE(text(form["form_id"]));
    const json& agu = form["agu"];
    const FormInfo& ours = info(decode(witness(form)).value().form);
    EXPECT_EQ(name(ours.action), text(agu["action"]));
    EXPECT_EQ(1 << ours.size_log2, agu["size_bytes"].get<int>());
    EXPECT_EQ(ours.scale, agu["offset_scale"].get<int>());
    EXPECT_EQ(ours.is_signed, agu["signed_load"].get<bool>());
    EXPECT_TRUE(text(agu["update_mode"]).starts_with(name(ours.update)));
    EXPECT_EQ(ours.base == Base::kAlignedPC, agu["address_kind"] == "PCRelative");
    EXPECT_EQ(ours.modifiers == ModifierSet::kAddress, agu["address_kind"] == "Register");
  }
}

TEST_F(Catalog, HasExactlyOurTileOperations) {
  const std::vector<std::string> datr_bits{
      "Layout", "RMode", "DataType", "Canonicalize", "Sat", "PadValueOrByteId", "CMode"};
  const json operations = read_spec("tile-operations.json")["operations"];
  for (const json& operation : operations) {
    SCOPED_TRACE(text(operation["name"]));
    const TileOpInfo& ours = info(op_named(text(operation["name"])));
    EXPECT_EQ(name(ours.family), text(operation["family"]));
    EXPECT_EQ(name(ours.engine), text(operation["engine"]));
    EXPECT_EQ(ours.selector, 32 * operation.value("mode", 0) + operation["function"].get<int>());
    const auto count = [&](const char* prefix) {
      return std::ranges::count_if(operation["operands"], [&](const json& operand) {
        return text(operand["field"]).starts_with(prefix);
      });
    };
    EXPECT_EQ(ours.sources, count("source"));
    EXPECT_EQ(ours.destinations, count("destination"));
    unsigned datr = 0;
    for (const json& field : operation["datr_contract"]["allowed_nonzero_fields"]) {
      datr |= 1U << (std::ranges::find(datr_bits, text(field)) - datr_bits.begin());
    }
    EXPECT_EQ(ours.datr, datr);
  }
  EXPECT_EQ(operations.size() + 1, rows<TileOp>().size());
}

TEST_F(Catalog, HasExactlyOurDataTypes) {
  const json types = read_spec("hardware-conformance-profile.json")["data_types"];
  for (const json& type : types) {
    const DataTypeInfo& ours = info(from_code<DataType>(type["code"].get<uint64_t>()).value());
    EXPECT_EQ(ours.name, text(type["name"]));
    EXPECT_EQ(type["lanes_per_storage"].get<int>() << ours.bits_log2,
              std::max(type["storage_bits"].get<int>(), 8))
        << ours.name;
  }
  EXPECT_EQ(types.size() + 1, rows<DataType>().size());
}

TEST_F(Catalog, HasOurSystemRegisters) {
  const json registers = read_spec("system-registers.json")["registers"];
  std::map<std::string, uint64_t, std::less<>> addresses;
  for (const json& each : registers) {
    if (each["scope"] == "base") addresses[text(each["name"])] = hex(each["address"]);
  }
  for (const ReadableSsrInfo& ours : rows<ReadableSsr>()) {
    EXPECT_EQ(addresses.at(std::string(ours.name)), code(ours.id));
  }
}

TEST_F(Catalog, AcceptsTheSameTeplWords) {
  const json tepl = totality()["tepl"];
  int accepted = 0;
  for (uint64_t fields = 0; fields < 4096; ++fields) {
    const Instruction ours = decode(fields << 20 | 0x19181).value();
    const json& functions = tepl["accepted_functions"][std::to_string(fields >> 5 & 3)];
    const bool wanted = std::ranges::count(functions, json(fields & 31)) != 0 &&
                        std::ranges::count(tepl["datatype_codes"]["accepted"], json(fields >> 7));
    EXPECT_EQ(ours.legal() && ours.op() != TileOp::kNone, wanted) << fields;
    accepted += wanted ? 1 : 0;
  }
  EXPECT_EQ(accepted, tepl["raw_space"]["accepted"].get<int>());
}

TEST_F(Catalog, NamesTheSameOperationForEachWord) {
  const json catalog = totality();
  for (const json& vector : catalog["positive_raw_vectors"]) {
    EXPECT_EQ(decode(hex(vector["raw"])).value().op(), op_named(text(vector["name"])));
  }
  for (const json& vector : catalog["negative_raw_vectors"]) {
    const auto ours = decode(hex(vector["raw"]));
    EXPECT_TRUE(!ours || ours->op() == TileOp::kNone) << text(vector["raw"]);
  }
  for (const auto& [family, opcode] : {std::pair{"tlsu", 0x11181U}, std::pair{"cube", 0x31181U}}) {
    const json& names = catalog[family]["function_map"];
    for (unsigned function = 0; function < 32; ++function) {
      const auto ours = decode(function << 20 | opcode);
      const bool plain = ours && ours->variant() == Variant::kNone;
      const std::string key = std::to_string(function);
      EXPECT_EQ(plain ? ours->op() : TileOp::kNone,
                names.contains(key) ? op_named(text(names[key])) : TileOp::kNone);
    }
  }
}

}  // namespace
}  // namespace pto::isa
