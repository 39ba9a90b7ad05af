// Any bytes are refused, or are an array that can be saved, compared and given any element type.

#include "sw/npy/npy.hpp"

#include <cmath>
#include <numeric>

#include "sw/base/file.hpp"
#include "sw/npy/compare.hpp"
#include "sw/numeric/encode.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

void check_saved(const npy::Header& header, const std::string& elements) {
  require(elements.size() == header.bytes(), "an array has the bytes that its shape needs");
  std::string file = npy::pack(header, elements);
  const npy::Header again = npy::unpack(file, "saved");
  require(again.kind == header.kind && again.item_bytes == header.item_bytes &&
              again.shape == header.shape && file == elements,
          "an array reads back as it was saved");
}

void check_as(isa::DataType type, const npy::Header& header, const std::string& elements,
              npy::IntegerFiles integers) {
  const auto array =
      unless_refused([&] { return npy::interpret(header, elements, type, integers); });
  if (!array) return;
  check_saved(npy::header_of(array->type, array->shape), array->bytes);
  require(npy::compare(*array, *array).differing == 0, "an array equals itself");

  const auto converted = unless_refused([&] { return npy::convert(*array, type); });
  if (!converted || array->type == type) return;
  check_saved(npy::header_of(type, converted->shape), converted->bytes);
  const npy::Comparison rounding = npy::compare(*converted, *array);
  require(info(type).kind == isa::NumberKind::kFloat || rounding.differing == 0,
          "conversion to an integer is exact", rounding.report);
  for (uint64_t i = 0; i < converted->count(); ++i) {
    const npy::Number number = converted->number(i);
    require(std::isnan(number) == std::isnan(array->number(i)) &&
                std::isinf(number) == std::isinf(array->number(i)),
            "conversion neither makes nor loses a NaN or an infinity", name(type));
    require(std::isnan(number) || numeric::encode(type, number) == converted->bits(i),
            "a rounded number rounds to itself", name(type));
  }
}

bool check_npy(std::string_view file) {
  std::string elements(file);
  const auto header = unless_refused([&] { return npy::unpack(elements, "input"); });
  if (!header) return false;
  check_saved(*header, elements);
  // One type for each input is quicker than all, and any change to the input tries another.
  const auto& types = isa::rows<isa::DataType>();
  const size_t sum = std::accumulate(file.begin(), file.end(), size_t{0},
                                     [](size_t a, char b) { return a + static_cast<uint8_t>(b); });
  const isa::DataType type = types.at(sum % types.size()).id;
  if (type == isa::DataType::kNone) return true;
  using enum npy::IntegerFiles;
  for (const auto integers : {kUnspecified, kBits, kNumbers})
    check_as(type, *header, elements, integers);
  return true;
}

Strings npy_seeds() {
  Strings seeds;
  for (const auto& file : files_in("tb/tests/sw/data/numpy", ".npy"))
    seeds.push_back(read_file(file));
  std::erase_if(seeds, [](const std::string& seed) { return seed.size() > kMaxInputBytes; });
  for (const std::string header :
       {R"({"shape":(4L,0x10),"fortran_order":True,"descr":">h"})",
        "{u'descr':('half',()), # c\n'fortran_order':False,'shape':(64,)}"}) {
    const std::string lead{'\1', '\0', static_cast<char>(header.size()), '\0'};
    seeds.emplace_back("\x93NUMPY").append(lead).append(header).append(128, '\1');
  }
  // The largest shape makes many changes fall on elements, and leave the header valid.
  for (const auto& type : isa::rows<isa::DataType>()) {
    for (const npy::Shape& shape : {npy::Shape{}, {0, UINT64_MAX}, {1}, {2, 1, 3}, {7, 33}}) {
      const npy::Header header = npy::header_of(type.id, shape);
      seeds.push_back(npy::pack(header, std::string(header.bytes(), '\1')));
    }
  }
  return seeds;
}

Strings npy_words() {
  return {"'descr':",     "'fortran_order':",
          "'shape':",     "True ",
          "False",        "'>f8'",
          "'|b1'",        "'<f1'",
          "'|V1'",        "'float32'",
          R"(""")",       "\\x3c",
          "0x2L, ",       "# ",
          "0, ",          "1, ",
          "4294967296, ", "9223372036854775808, "};
}

}  // namespace

Target npy_target() { return {"npy", check_npy, npy_seeds, npy_words}; }

}  // namespace pto::fuzz
