// The spellings of a .npy header. NumPy 2.4.6 loads each that is read here.

#include <gmock/gmock.h>

#include "sw/base/error.hpp"
#include "tb/tests/support/npy.hpp"

namespace pto {
namespace {

using test::npy_file;

std::string header_with(const std::string& descr, const std::string& shape = "(2,)") {
  return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}";
}

TEST(NpyHeader, IsReadInAnySpellingOfItsDictionary) {
  for (const char* header : {
           R"({"descr": "<i2", "fortran_order": False, "shape": (1, 2)})",
           "{'descr':'<i2','fortran_order':False,'shape':(1L,2L,),}",
           " {'shape' : ( 1 , 2 ) ,\t'descr' : '<i2' ,\r\n 'fortran_order' : False}  \n",
           "{u'descr': u'<i2', u'fortran_order': (False), u'shape': (+1, 0x2)}",
           "{'''descr''': '<' \"i2\", # 'shape': (9,)\n'fortran_order': False, 'shape': (1, 2)}",
           R"({'descr': '\x3ci\062', 'shape': (7,), 'fortran_order': False, 'shape': (1, 0b1_0)})",
           "{'descr': ('<i2', ()), 'fortran_order': False, 'shape': ((1), 2)}",
       }) {
    for (const char version : {'\1', '\2'}) {
      std::string bytes = npy_file(header, "abcd", version);
      EXPECT_EQ(to_string(npy::unpack(bytes, "f")), "1x2 int16") << header;
      EXPECT_EQ(bytes, "abcd") << header;
    }
  }
}

TEST(NpyHeader, IsReadInAnySpellingOfItsType) {
  const std::vector<std::tuple<const char*, size_t, std::vector<std::string>>> types{
      {"float32", 4, {"f4", "=f4", "|f4", "f", "<f", "float32", "single"}},
      {"float64", 8, {"d", "float", "double"}},
      {"float16", 2, {"e", "half"}},
      {"int8", 1, {"b", "<b", "i1", "byte"}},
      {"bool", 1, {"?", "b1", "bool"}},
      {"int32", 4, {"i", "intc", "int32"}},
      {"int64", 8, {"l", "q", "int"}},
      {"uint16", 2, {"H", "u2", "ushort"}},
      {"void16", 2, {"V2", "bfloat16"}}};
  for (const auto& [name, size, spellings] : types) {
    for (const std::string& spelling : spellings) {
      std::string bytes = npy_file(header_with("'" + spelling + "'"), std::string(2 * size, 0), 3);
      EXPECT_EQ(item_name(npy::unpack(bytes, "f")), name) << spelling;
    }
  }
}

TEST(NpyHeader, GivesTheOrderOfBytesAndOfAxes) {
  std::string bytes =
      npy_file(R"({"fortran_order":True,"shape":(2L,2L),"descr":">h"})", "AaCcBbDd");
  npy::unpack(bytes, "f");
  EXPECT_EQ(bytes, "aAbBcCdD");
}

TEST(NpyHeader, ThatIsMalformedIsRefusedWithItsPlace) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {header_with("'<c8'"), "f: offset 20: the elements must be plain real numbers"},
      {header_with("[('x', '<i2')]"), "plain real numbers"},
      {header_with("'<i2x'"), "plain real numbers"},
      {header_with("'g'"), "has 16 bytes"},
      {header_with("'<i2'", "(1 2)"), "expected ',' or ')'"},
      {header_with("'<i2'", "(-2,)"), "a whole number"},
      {header_with("'<i2'", "[2]"), "in parentheses"},
      {header_with("'<i2'", std::string(1000, '(')), "too many"},
      {"{'descr': '<i2', 'shape': (2,)}", "no 'fortran_order'"},
      {"{'descr': '<i2", "ends inside a string"}};
  for (const auto& [header, words] : cases) {
    std::string bytes = npy_file(header, "abcd");
    EXPECT_THAT([&] { npy::unpack(bytes, "f"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
  }
}

}  // namespace
}  // namespace pto
