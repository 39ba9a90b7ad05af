#include "sw/asm/registers.hpp"

#include <fmt/format.h>

#include <array>

namespace pto::as {
namespace {

constexpr std::array<std::string_view, kRegisters> kNames{
    "zero", "sp", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "ra", "s0",
    "s1",   "s2", "s3", "s4", "s5", "s6", "s7", "s8", "x0", "x1", "x2", "x3"};

// The n of rn, for any field value.
std::optional<int64_t> number_in(std::string_view name) {
  if (name.size() < 2 || name.size() > 3 || to_lower(name[0]) != 'r') return std::nullopt;
  return decimal(name.substr(1));
}

}  // namespace

std::optional<int64_t> register_named(std::string_view name) {
  if (same(name, "fp")) name = "s0";
  for (size_t number = 0; number < kNames.size(); ++number) {
    if (same(name, kNames[number])) return number;
  }
  const std::optional<int64_t> number = number_in(name);
  return number < kRegisters ? number : std::nullopt;
}

std::string source_name(int64_t source) {
  if (source < kRegisters) return std::string(kNames[static_cast<size_t>(source)]);
  return fmt::format("{}#{}", destination_name(destination_read_by(source)),
                     source % kQueueDepth + 1);
}

std::string destination_name(int64_t destination) {
  if (destination < kRegisters) return source_name(destination);
  if (destination < kPushU) return fmt::format("r{}", destination);
  return destination == kPushT ? "t" : "u";
}

int64_t read_source(Cursor& cursor) {
  Cursor start = cursor;
  const std::string_view name = cursor.word();
  if (const std::optional<int64_t> number = register_named(name)) return *number;
  if ((!same(name, "t") && !same(name, "u")) || !cursor.eat('#')) start.expected("a register");
  const std::string_view digits = cursor.word();
  const int64_t newer = digits.size() == 1 ? digits.front() - '1' : -1;
  if (newer < 0 || newer >= kQueueDepth) {
    throw Problem(name.data(), fmt::format("the scalar queue holds {0}#1 to {0}#4", name));
  }
  return kRegisters + (same(name, "u") ? kQueueDepth : 0) + newer;
}

int64_t read_destination(Cursor& cursor) {
  Cursor start = cursor;
  const std::string_view name = cursor.word();
  if (same(name, "t") || same(name, "u")) {
    if (cursor.peek() == '#') {
      throw Problem(name.data(), fmt::format("a result is pushed on a queue: write ->{}", name));
    }
    return same(name, "t") ? kPushT : kPushU;
  }
  if (const std::optional<int64_t> number = register_named(name)) return *number;
  const std::optional<int64_t> discard = number_in(name);
  if (!discard || *discard >= kPushU) start.expected("a register, t or u");
  return *discard;
}

}  // namespace pto::as
