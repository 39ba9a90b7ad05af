#include "tb/regress/values.hpp"

#include "sw/isa/types.hpp"

namespace pto::regress {
namespace {

using isa::DataType;

// The bits that a legal encoding may have set.
uint64_t legal_bits(DataType type) {
  return ones(element_bits(type)) & ~uint64_t{info(type).reserved};
}

// Zero for the types whose every code is about as interesting as any other.
unsigned exponent_bits(DataType type) {
  return is_in(type, isa::TypeSet::kFloating) ? float_format(type).exponent_bits : 0;
}

}  // namespace

Values near_one_values(Random& random, DataType type) {
  return [&random, type]() -> uint64_t {
    const unsigned exponent = exponent_bits(type);
    if (type == DataType::kE8M0) return 120 + random.below(15);
    if (exponent == 0) return (uint64_t{random.below(15)} - 7) & legal_bits(type);
    const unsigned fraction = element_bits(type) - 1 - exponent;
    const uint64_t field = ones(exponent - 1) - 2 + random.below(5);
    return ((random.word() & ~(ones(exponent) << fraction)) | field << fraction) & legal_bits(type);
  };
}

Values any_values(Random& random, DataType type) {
  if (random.one_in(2)) return near_one_values(random, type);
  return [&random, type] {
    const unsigned bits = element_bits(type);
    const unsigned exponent = exponent_bits(type);
    const unsigned fraction = bits - 1 - exponent;
    uint64_t value = random.word();
    if (random.one_in(4)) {
      // Zeros, subnormals, infinities, both kinds of NaN, and the ends of an integer's range.
      const uint64_t sign = random.word() << (bits - 1);
      const auto field = random.pick<uint64_t>({0, ones(exponent) - 1, ones(exponent)});
      const auto low = random.pick<uint64_t>({0, 0, 1, ones(fraction), value});
      value = sign | (field & ones(exponent)) << fraction | (low & ones(fraction));
    } else if (exponent == 0) {
      value >>= 64 - 1 - random.below(bits);
    }
    return value & legal_bits(type);
  };
}

uint64_t corner_case_word(Random& random) {
  const uint64_t any = random.word();
  const uint64_t bit = uint64_t{1}
                       << (random.one_in(2) ? random.below(64) : random.pick({31U, 63U}));
  const auto word = random.pick<uint64_t>({any, any >> random.below(64), bit, bit - 1, 0});
  return random.one_in(3) ? ~word : word;
}

}  // namespace pto::regress
