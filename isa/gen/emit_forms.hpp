// Writes the encodings of the forms: as data for C++, and as a decoder for SystemVerilog.
#pragma once

#include <string>

#include "isa/gen/forms.hpp"

namespace pto::gen {

std::string encodings_as_cpp(const Forms& forms);
std::string decoder_as_sv(const Tables& all, const Forms& forms);

}  // namespace pto::gen
