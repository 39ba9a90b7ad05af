// Prints a Bundle as assembly, choosing at random among the equivalent forms that the ISA allows.
#pragma once

#include "tb/regress/program_builder.hpp"

namespace pto::regress {

inline constexpr std::string_view kScalarBundle = "C.BSTART.STD FALL\n";

// Instructions that put a value, or a symbol plus that value, in a register. They use the queues.
std::string set_register(unsigned gpr, uint64_t value, std::string_view symbol = {});

// The bundle, after a scalar one that sets its registers. Each Local source is an @.
std::string bundle_text(Random& random, const Bundle& bundle,
                        std::span<const std::string> destinations);

}  // namespace pto::regress
