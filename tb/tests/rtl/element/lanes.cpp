#include "tb/tests/rtl/element/lanes.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sw/numeric/encode.hpp"
#include "tb/tests/rtl/element/oracle.hpp"

namespace pto::element {
namespace {

bool comes_early(const model::ElementOperation& operation) {
  using enum isa::VectorFunction;
  const isa::VectorFunction function = operation.function;
  if (function == kAdd || function == kSub) return !isa::is_float(operation.source);
  return function != kMul && function != kFma && function != kConvert && function != kQuant &&
         function != kDequant;
}

}  // namespace

Lanes::Lanes() {
  one_of(isa::DataType::kFP32);
  in_flight_.resize(rtl_.latency_o - 1);
}

Lanes::~Lanes() {
  for (unsigned i = 0; i < rtl_.latency_o; ++i) idle(0);
}

numeric::Element Lanes::feed(const model::ElementOperation& operation, uint64_t a, uint64_t b,
                             uint64_t c) {
  const bool wide =
      isa::element_bits(operation.source) == 64 || isa::element_bits(operation.destination) == 64;
  const Job job{wide ? 2U : 3U, operation, {a, b, c}, expected(operation, a, b, c)};
  check("the model", job, model::evaluate(operation, a, b, c));
  step(job);
  return job.wanted;
}

void Lanes::idle(uint64_t noise) {
  const auto function = static_cast<isa::VectorFunction>(noise % 21);
  step({.operation = {function}, .operands = {noise, ~noise, noise >> 7}});
}

uint64_t Lanes::one_of(isa::DataType type) {
  rtl_.source_i = static_cast<uint8_t>(type);
  rtl_.rst_ni = 0;
  test::tick(rtl_);
  rtl_.rst_ni = 1;
  return rtl_.one_o;
}

void Lanes::step(const Job& job) {
  const model::ElementOperation& operation = job.operation;
  rtl_.valid_i = static_cast<uint8_t>(job.lanes);
  rtl_.function_i = static_cast<uint8_t>(operation.function);
  rtl_.source_i = static_cast<uint8_t>(operation.source);
  rtl_.destination_i = static_cast<uint8_t>(operation.destination);
  rtl_.rounding_i = static_cast<uint8_t>(operation.control.rounding);
  rtl_.saturate_i = operation.control.saturate;
  rtl_.comparison_i = static_cast<uint8_t>(operation.comparison);
  rtl_.a_i = job.operands[0];
  rtl_.b_i = job.operands[1];
  rtl_.c_i = job.operands[2];
  test::tick(rtl_);

  in_flight_.push_back(job);
  const Job& due = in_flight_.front();
  for (unsigned lane = 0; lane < 2; ++lane) {
    const bool valid = (due.lanes >> lane & 1) != 0;
    if (valid != rtl_.valid_o[lane] && ++failures_ == 1) ADD_FAILURE() << "valid_o is out of step";
    if (valid) last_[lane] = due;
    if (job.lanes >> lane & 1) {
      last_early_[lane] = comes_early(operation) ? std::optional(job) : std::nullopt;
    }
    if (const auto& last = last_[lane]) {
      check(lane == 0 ? "the 32-bit lane" : "the 64-bit lane", *last,
            {rtl_.result_o[lane], rtl_.flags_o[lane]});
    }
    if (const auto& last = last_early_[lane]) {
      check("early_o", *last, {rtl_.early_o[lane], rtl_.early_flags_o[lane]});
    }
  }
  in_flight_.pop_front();
}

void Lanes::check(const char* who, const Job& job, numeric::Element found) {
  constexpr unsigned kReported = 8;
  if (found == job.wanted || ++failures_ > kReported) return;
  const model::ElementOperation& operation = job.operation;
  ADD_FAILURE() << fmt::format(
      "{} {} to {}, {}{}, {} of {:#x}, {:#x}, {:#x}: {} gives {:#x} with flags {}, not {:#x} with "
      "{}",
      name(operation.function), name(operation.source), name(operation.destination),
      name(operation.control.rounding), operation.control.saturate ? " Sat" : "",
      name(operation.comparison), job.operands[0], job.operands[1], job.operands[2], who,
      found.bits, found.flags, job.wanted.bits, job.wanted.flags);
}

}  // namespace pto::element
