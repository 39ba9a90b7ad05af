// Prints a Bundle as assembly, choosing at random among the equivalent forms that the ISA allows.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sw/asm/registers.hpp"
#include "tb/regress/program_builder.hpp"

namespace pto::regress {
namespace {

class BundleWriter {
 public:
  BundleWriter(Random& random, const Bundle& bundle)
      : random_(random), bundle_(bundle), next_gpr_(2 + random.below(kLastScratch - 9)) {}

  std::string write(std::span<const std::string> destinations) {
    start();
    dimensions();
    const bool registers_first = random_.one_in(4);
    if (registers_first) registers();
    shared_tiles();
    local_tiles(destinations);
    if (!registers_first) registers();
    if (random_.one_in(8)) header_ += random_.pick({"C.BSTOP\n", "BSTOP\n", "L.BSTOP\n"});
    return setup_.empty() ? header_ : std::string(kScalarBundle) + setup_ + header_;
  }

 private:
  std::string in_register(uint64_t value, std::string_view symbol = {}) {
    if (value == 0 && symbol.empty()) return "zero";
    setup_ += set_register(next_gpr_, value, symbol);
    return as::source_name(next_gpr_++);
  }

  std::string in_register_per_pe(size_t index, std::string_view symbol) {
    char separator = '{';
    for (const std::vector<uint64_t>& scalars : bundle_.per_pe_scalars) {
      setup_ += std::exchange(separator, '|') + set_register(next_gpr_, scalars[index], symbol);
    }
    setup_ += '}';
    return as::source_name(next_gpr_++);
  }

  void start() {
    const bool plain = bundle_.variant == isa::Variant::kNone;
    header_ = fmt::format("BSTART.{}{}{} {}\n", name(bundle_.op), plain ? "" : ".",
                          plain ? "" : name(bundle_.variant),
                          bundle_.type == isa::DataType::kNone ? "DTYPE_NONE" : name(bundle_.type));
    if (random_.one_in(32)) {
      header_ += random_.pick(
          {"  B.CATR atomic\n", "  B.CATR aqrl, far\n", "  B.HINT BR.likely, TEMP.hot, 64\n"});
    }
    if (!bundle_.attributes.empty()) header_ += fmt::format("  B.DATR {}\n", bundle_.attributes);
    if (!bundle_.post.empty()) header_ += fmt::format("  B.FPATR {}\n", bundle_.post);
  }

  void dimensions() {
    for (size_t lb = 0; lb < bundle_.dimensions.size(); ++lb) {
      const unsigned value = bundle_.dimensions[lb];
      if (value == 0) continue;
      const unsigned register_part = random_.one_in(16) ? random_.up_to(value) : 0;
      header_ += fmt::format("  B.DIM {}, {}, ->lb{}\n", in_register(register_part),
                             value - register_part, lb);
    }
  }

  void registers() {
    std::string names;
    for (size_t i = 0; i < bundle_.scalars.size(); ++i) {
      const std::string_view symbol = i == 0 ? std::string_view(bundle_.base) : "";
      const bool own = !bundle_.per_pe_scalars.empty() && i < bundle_.per_pe_scalars[0].size();
      names += i == 0 ? "" : ", ";
      names += own ? in_register_per_pe(i, symbol) : in_register(bundle_.scalars[i], symbol);
    }
    if (!names.empty()) header_ += fmt::format("  B.IOR [{}]\n", names);
  }

  void shared_tiles() {
    for (const SharedTile& tile : bundle_.shared) {
      header_ += fmt::format("  B.IOS S{}, mask={:04b}\n", tile.id, bundle_.mask);
    }
    if (!bundle_.written) return;
    header_ += fmt::format("  B.IOS mask={:04b}, ->S{}<{}>\n", bundle_.mask, bundle_.written->id,
                           isa::size_text(bundle_.written->shape.bytes()));
  }

  // Each B.IOT has two sources and a destination; the destinations are in the last of them.
  void local_tiles(std::span<const std::string> destinations) {
    const size_t sources = bundle_.sources.size();
    const size_t lines = std::max((sources + 1) / 2, destinations.size());
    for (size_t line = 0; line < lines; ++line) {
      header_ += "  B.IOT ";
      for (size_t i = 2 * line; i < std::min(2 * line + 2, sources); ++i) header_ += "@, ";
      header_ += fmt::format("mask={:04b}{}", bundle_.mask, line + 1 == lines ? ", last" : "");
      if (line + destinations.size() >= lines) {
        header_ += ", ->" + destinations[line + destinations.size() - lines];
      }
      header_ += '\n';
    }
  }

  Random& random_;
  const Bundle& bundle_;
  unsigned next_gpr_;
  std::string setup_;
  std::string header_;
};

}  // namespace

std::string set_register(unsigned gpr, uint64_t value, std::string_view symbol) {
  const std::string target = as::source_name(gpr);
  const auto small = static_cast<int32_t>(value);
  if (!symbol.empty()) {
    if (value < kArenaBytes) return fmt::format("  hl.liu {} + {}, ->{}\n", symbol, value, target);
    return set_register(gpr, value) +
           fmt::format("  hl.liu {0}, ->t\n  add {1}, t#1, ->{1}\n", symbol, target);
  }
  if (static_cast<uint64_t>(int64_t{small}) == value) {
    return fmt::format("  hl.lis {}, ->{}\n", small, target);
  }
  return fmt::format("  hl.liu {:#x}, ->t\n  hl.liu {:#x}, ->u\n  hl.bfi t#1, u#1, 32, 63, ->{}\n",
                     value & ones(32), value >> 32, target);
}

std::string bundle_text(Random& random, const Bundle& bundle,
                        std::span<const std::string> destinations) {
  return BundleWriter(random, bundle).write(destinations);
}

}  // namespace pto::regress
