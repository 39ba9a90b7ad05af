// The seeded random source of the generator. A seed gives the same values with every compiler and
// library, provided that no two draws are arguments of one call or operands of one operator.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "isa/tables.hpp"

namespace pto::regress {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t word() { return engine_(); }
  unsigned below(size_t bound) { return static_cast<unsigned>(engine_() % bound); }
  bool one_in(size_t count) { return below(count) == 0; }

  // From 1 to `most`, and often `most`.
  uint16_t up_to(unsigned most) {
    return static_cast<uint16_t>(one_in(3) ? most : 1 + below(most));
  }

  // From 1 to `most`, with every order of magnitude about as likely.
  unsigned scaled(unsigned most) {
    const unsigned limit = most >> below(std::bit_width(most));
    return one_in(3) ? limit : limit - below((limit + 1) / 2);
  }

  template <typename Range>
  typename Range::value_type pick(const Range& range) {
    return range[below(range.size())];
  }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + below(choices.size()));
  }

  // A random row of an ISA table that satisfies `wanted`. At least one must.
  template <isa::TableId Id, typename Predicate>
  const auto& row(Predicate wanted) {
    for (;;) {
      const auto& found = isa::rows<Id>()[below(isa::rows<Id>().size())];
      if (wanted(found)) return found;
    }
  }

  template <isa::TableId Id>
  const auto& row() {
    return isa::rows<Id>()[below(isa::rows<Id>().size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace pto::regress
