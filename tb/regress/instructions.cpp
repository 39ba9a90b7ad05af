#include "tb/regress/instructions.hpp"

namespace pto::regress {

isa::Instruction random_instruction(Random& random, isa::Form form,
                                    const std::vector<isa::FieldValue>& given) {
  std::vector<isa::FieldValue> values;
  for (const isa::Placement& place : isa::encoding(form).placements) {
    int64_t value = 0;
    do {
      value = place.min() + random.below(static_cast<size_t>(place.max() - place.min()) + 1);
      if (random.one_in(4)) value = random.one_in(2) ? place.min() : place.max();
    } while (!place.accepts(value));
    values.push_back({place.field, value});
  }
  for (const isa::FieldValue& each : given) {
    const isa::Placement* place = isa::placement(form, each.field);
    if (place != nullptr && place->accepts(each.value)) values.push_back(each);
  }
  return isa::encode(form, values).value();
}

}  // namespace pto::regress
