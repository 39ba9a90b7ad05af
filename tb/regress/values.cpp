#include "tb/regress/values.hpp"

#include "tb/regress/shapes.hpp"

namespace pto::regress {
namespace {

using isa::DataType;

// The bits that a legal encoding may have set.
uint64_t legal_bits(DataType type) {
  if (type == DataType::kTF32) return 0xffffe000;
  if (type == DataType::kHF32) return 0xfffff000;
  return type == DataType::kE3M2 || type == DataType::kE2M3 ? ones(6) : ones(bits_of(type));
}

// Zero for the types whose every code is about as interesting as any other.
unsigned exponent_bits(DataType type) {
  switch (type) {
    case DataType::kFP64:
      return 11;
    case DataType::kFP32:
    case DataType::kTF32:
    case DataType::kHF32:
    case DataType::kBF16:
      return 8;
    case DataType::kFP16:
    case DataType::kE5M2:
      return 5;
    case DataType::kE4M3:
      return 4;
    default:
      return 0;
  }
}

}  // namespace

Values mild_values(Random& random, DataType type) {
  return [&random, type]() -> uint64_t {
    const unsigned exponent = exponent_bits(type);
    if (type == DataType::kE8M0) return 120 + random.below(15);
    if (exponent == 0) return (uint64_t{random.below(15)} - 7) & legal_bits(type);
    const unsigned fraction = bits_of(type) - 1 - exponent;
    const uint64_t field = ones(exponent - 1) - 2 + random.below(5);
    return ((random.word() & ~(ones(exponent) << fraction)) | field << fraction) & legal_bits(type);
  };
}

Values any_values(Random& random, DataType type) {
  if (random.one_in(2)) return mild_values(random, type);
  return [&random, type] {
    const unsigned bits = bits_of(type);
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

uint64_t awkward_word(Random& random) {
  const uint64_t any = random.word();
  const uint64_t bit = uint64_t{1}
                       << (random.one_in(2) ? random.below(64) : random.pick({31U, 63U}));
  const auto word = random.pick<uint64_t>({any, any >> random.below(64), bit, bit - 1, 0});
  return random.one_in(3) ? ~word : word;
}

}  // namespace pto::regress
