// Pairs each %tpcrel_lo with its addtpc. addtpc adds to its own address, so completing the wrong
// one gives a wrong address.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "sw/asm/draft.hpp"

namespace pto::as {

class HighParts {
 public:
  struct Part {
    const Fixup* fixup = nullptr;
    Value value;
    uint64_t address = 0;
    bool completed = false;
  };

  void add(const Draft& draft, const Fixup& fixup, const Value& value);

  // The operand of a low part is the high part's symbol, or the label of its instruction. `code` is
  // the section's bytes, final up to the low part. Null if there is no such addtpc.
  const Part* complete(const Draft& draft, const Fixup& low, const Value& value,
                       std::string_view code);

  // An addtpc that nothing completed shows that a later low part may have been paired wrongly.
  void check_all_completed(std::vector<Problem>& problems) const;

 private:
  // The section, the value, and the register that holds the high part.
  using Target = std::tuple<uint32_t, std::optional<SymbolId>, int64_t, int64_t>;

  static Target target_of(const Fixup& fixup, const Value& value, int64_t holder);
  [[nodiscard]] Part* before(const Target& target, uint64_t address) const;
  [[nodiscard]] Part* in_register(const Fixup& low, const Value& value,
                                  std::string_view code) const;

  std::map<std::pair<uint32_t, uint64_t>, Part> by_address_;
  std::map<std::pair<Target, uint64_t>, Part*> by_target_;
  std::map<Target, uint64_t> last_inferred_;  // the last high part that was chosen as the nearest
};

}  // namespace pto::as
