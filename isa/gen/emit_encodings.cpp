#include <sstream>

#include "isa/gen/emit.hpp"

namespace pto::gen {

std::string encodings_as_cpp(const Forms& forms) {
  std::ostringstream out;
  out << "inline constexpr Placement kPlaces[] = {\n";
  for (const Placement& placement : forms.placements) {
    out << "    {Field::" << cpp_enumerator(placement.field) << ", " << placement.width() << ", "
        << std::boolalpha << placement.is_signed << ", " << placement.implied << ", "
        << placement.legal.value_or(~uint64_t{0}) << "U, {{";
    for (const Piece& piece : placement.pieces) {
      out << "{" << piece.low << ", " << piece.width << "}, ";
    }
    out << "}}},\n";
  }
  out << "};\n\ninline constexpr Placement kPlacesOfForms[] = {\n";
  for (const Encoding& encoding : forms.encodings) {
    out << "   ";
    for (const size_t placement : encoding.placements) out << " kPlaces[" << placement << "],";
    out << "\n";
  }
  out << "};\n\ninline constexpr Encoding kEncodings[] = {\n";
  size_t first = 0;
  for (const Encoding& encoding : forms.encodings) {
    out << std::hex << "    {0x" << encoding.match << ", 0x" << encoding.mask << std::dec << ", "
        << encoding.bytes << ", {kPlacesOfForms + " << first << ", size_t{"
        << encoding.placements.size() << "}}},\n";
    first += encoding.placements.size();
  }
  out << "};\n\ninline constexpr std::array<uint8_t, 16> kBytesByLowBits{";
  for (const unsigned bytes : forms.bytes) out << bytes << ", ";
  out << "};\n";
  return out.str();
}

}  // namespace pto::gen
