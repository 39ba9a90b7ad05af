// The operand syntax of each instruction form, shared by the parser and the printer. It is derived
// from the form's row in isa/forms, so a new form needs no code here.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sw/isa/instruction.hpp"

namespace pto::as {

// After a mnemonic, this keeps the form as it is written.
inline constexpr std::string_view kExactSuffix = ".exact";

// One comma-separated operand.
struct Slot {
  enum class Kind : uint8_t {
    kSource,
    kModified,  // the right register, with what is done to it: a1.sw<<2
    kDestination,
    kImmediate,
    kShifted,  // the immediate of setc, and then its shift if that is not the least
    kNumber,
    kCount,  // stored less one
    kRange,  // ra ~ s2
    kStack,  // sp!
  };

  Kind kind = Kind::kNumber;
  isa::Field field = isa::Field::kImm;
  bool opens = false;  // a bracket before it
  bool closes = false;
  bool arrow = false;  // before it
};

// Bundle starts and headers take words in any order, and have readers and printers of their own.
bool has_slots(isa::Form form);
const std::vector<Slot>& slots_of(isa::Form form);

// With the suffixes that its fields give it: fadd.fs, lr.w.aq.
std::string mnemonic_of(const isa::Instruction& instruction);

// The form once for each mnemonic that it can have.
std::vector<isa::Instruction> suffixed(isa::Form form);

// A word of B.CATR or B.HINT, which sets up to two fields.
struct Keyword {
  std::string_view word;
  isa::FieldValue first;
  isa::FieldValue second = first;
};

// Where two are true of an instruction, the first is printed.
inline constexpr std::array<Keyword, 7> kControlWords{{
    {"trap", {isa::Field::kTrap, 1}},
    {"atomic", {isa::Field::kAtomic, 1}},
    {"aqrl", {isa::Field::kAcquire, 1}, {isa::Field::kRelease, 1}},
    {"aq", {isa::Field::kAcquire, 1}},
    {"rl", {isa::Field::kRelease, 1}},
    {"far", {isa::Field::kFar, 1}},
    {"dr", {isa::Field::kReduce, 1}},
}};

inline constexpr std::array<Keyword, 8> kHintWords{{
    {"BR.likely", {isa::Field::kHintValid, 1}, {isa::Field::kLikely, 1}},
    {"BR.unlikely", {isa::Field::kHintValid, 1}, {isa::Field::kLikely, 0}},
    {"BR.ignored", {isa::Field::kHintValid, 0}, {isa::Field::kLikely, 1}},
    {"BR.none", {isa::Field::kHintValid, 0}, {isa::Field::kLikely, 0}},
    {"TEMP.none", {isa::Field::kTemperature, 0}},
    {"TEMP.cool", {isa::Field::kTemperature, 1}},
    {"TEMP.warm", {isa::Field::kTemperature, 2}},
    {"TEMP.hot", {isa::Field::kTemperature, 3}},
}};

inline constexpr std::array<std::string_view, 2> kTraceWords{"TRACE.begin", "TRACE.end"};
inline constexpr std::string_view kNoType = "DTYPE_NONE";

// The operands of B.FPATR.
inline constexpr std::array kPostFields{
    isa::Field::kPreQuant, isa::Field::kRelu,     isa::Field::kGroupSize,
    isa::Field::kRowMax,   isa::Field::kGroupMax, isa::Field::kRowMaxInit,
    isa::Field::kMaxAbs,   isa::Field::kTransA,   isa::Field::kTransB};

// BSTART.TEPL's selector is Mode * 32 + Function.
inline constexpr int64_t kFunctionsPerMode = 32;

}  // namespace pto::as
