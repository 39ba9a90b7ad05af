#include "tb/observe/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ostream>

#include "sw/asm/registers.hpp"
#include "sw/base/error.hpp"
#include "sw/base/number.hpp"
#include "tb/sim/backend.hpp"
#include "tb/sim/report.hpp"

namespace pto::observe {
namespace {

constexpr std::string_view kAll = "all";

// Zero unless the whole text is a number.
uint64_t number_in(std::string_view text) { return parse_number(text).value_or(0); }

void append(std::string& list, const std::string& item) {
  if (!list.empty() && !item.empty()) list += ", ";
  list += item;
}

std::string title(const sim::Bundle& bundle, std::string_view event) {
  return fmt::format("bundle {} {}: {}", bundle.number, event, isa::name(bundle.op));
}

}  // namespace

Selection::Selection(std::string text) : text_(std::move(text)), number_(number_in(text_)) {
  const size_t colon = text_.rfind(':');
  const bool is_line = colon != std::string::npos && number_in(text_.substr(colon + 1)) != 0;
  if (text_ != kAll && number_ == 0 && !is_line) {
    throw InputError(
        fmt::format("--dump: '{}' is not a bundle's number from 1, FILE:LINE or 'all'", text_));
  }
}

bool Selection::matches(const sim::Bundle& bundle, std::string_view source) const {
  return text_ == kAll || bundle.number == number_ || source == text_ ||
         source.ends_with('/' + text_);
}

Tracer::Tracer(std::ostream& out, TraceOptions options)
    : out_(out), options_(std::move(options)), matched_(options_.dumps.size()) {}

std::vector<std::string> Tracer::unmatched() const {
  std::vector<std::string> texts;
  for (size_t i = 0; i < matched_.size(); ++i) {
    if (!matched_[i]) texts.push_back(options_.dumps[i].text());
  }
  return texts;
}

void Tracer::begin(const sim::Program& program, const sim::Options& options) {
  constexpr std::string_view kSource = "source";
  constexpr unsigned kStackPointer = 1;
  program_ = &program;
  window_ = options.window;
  model_alone_ = !sim::make_backend(options)->traits().has_core;
  before_.assign(sim::find_config(options.config).pes(), {});
  for (size_t pe = 0; pe < before_.size(); ++pe) {
    before_[pe].gpr[kStackPointer] = program.stack + pe * program.stack_stride;
  }
  source_width_ = kSource.size();
  for (const elf::Image::Line& line : program.image.lines) {
    source_width_ = std::max(source_width_, program.image.source_of(line.address).size());
  }
  if (!options_.instructions) return;
  row(model_alone_ ? "step" : "cycle", "pe", "pc", kSource, "instruction", "results");
}

void Tracer::end(sim::Outcome& outcome) {
  if (options_.instructions) {
    const uint64_t cycle = model_alone_ ? outcome.counters.instructions : outcome.counters.cycles;
    if (outcome.fault.rule != isa::Rule::kNone) {
      for (const sim::PeOutcome& pe : sim::each_pe(outcome)) {
        const isa::Fault& fault = pe.fault;
        row(cycle, fault.pe.value_or(0), fault.pc, sim::disassembly(*program_, fault.pc),
            fmt::format("halts: {}", isa::explain(fault)));
      }
    } else {
      row(std::to_string(cycle), "", "", "", fmt::format("ends: {}", to_string(outcome.status)),
          "");
    }
  }
  out_.flush();
}

bool Tracer::lists(uint64_t cycle) const {
  return options_.instructions && window_.contains(cycle);
}

void Tracer::issued(uint64_t cycle, const sim::Bundle& bundle) {
  if (lists(cycle)) row(cycle, bundle.pe, bundle.pc, title(bundle, "issues"), "");
}

void Tracer::completed(uint64_t cycle, const sim::Bundle& bundle) {
  const bool dumped = window_.contains(cycle) && selects(bundle);
  if (!dumped && !lists(cycle)) return;
  std::string results;
  for (const model::TilePtr& tile : bundle.destinations) append(results, to_string(tile->shape()));
  append(results, memory_results(bundle.writes));
  row(cycle, bundle.pe, bundle.pc, title(bundle, bundle.failed ? "fails" : "completes"), results);
  for (size_t i = 0; dumped && i < bundle.destinations.size(); ++i) {
    if (bundle.destinations.size() > 1) out_ << fmt::format("  destination {}\n", i);
    out_ << dump(*bundle.destinations[i], options_.format);
  }
}

bool Tracer::selects(const sim::Bundle& bundle) {
  if (options_.dumps.empty() || bundle.destinations.empty()) return false;
  const std::string source = program_->image.source_of(bundle.pc);
  bool selected = false;
  for (size_t i = 0; i < matched_.size(); ++i) {
    if (options_.dumps[i].matches(bundle, source)) matched_[i] = selected = true;
  }
  return selected;
}

void Tracer::retired(uint64_t cycle, const sim::Retirement& retirement) {
  if (lists(cycle)) {
    const auto instruction = sim::instruction_at(*program_, retirement.pc);
    std::string results = register_results(retirement);
    append(results, memory_results(retirement.writes));
    if (instruction && retirement.next_pc != retirement.pc + instruction->bytes) {
      append(results, fmt::format("pc = {:#x}", retirement.next_pc));
    }
    row(cycle, retirement.pe, retirement.pc, sim::disassembly(*program_, retirement.pc), results);
  }
  before_.at(retirement.pe) = retirement.registers;
}

// The destinations that the instruction names, even if their values stay, and all that changed.
std::string Tracer::register_results(const sim::Retirement& retirement) const {
  std::vector<int64_t> named;
  const auto instruction = sim::instruction_at(*program_, retirement.pc);
  if (instruction && info(instruction->form).form_class != isa::FormClass::kCommand) {
    named = {(*instruction)[isa::Field::kDst], (*instruction)[isa::Field::kDst2]};
  }
  const model::Registers& after = retirement.registers;
  const model::Registers& before = before_.at(retirement.pe);
  std::string results;
  const auto show = [&](size_t source, uint64_t value) {
    append(results,
           fmt::format("{} = {:#x}", as::source_name(static_cast<int64_t>(source)), value));
  };
  for (size_t i = 1; i < model::kGprCount; ++i) {
    if (after.gpr[i] != before.gpr[i] || std::ranges::count(named, i) != 0) show(i, after.gpr[i]);
  }
  const auto pushes = [&](int64_t queue) {
    return static_cast<size_t>(std::ranges::count(named, queue));
  };
  for (size_t i = 0; i < pushes(as::kPushT); ++i) show(model::kGprCount + i, after.t[i]);
  for (size_t i = 0; i < pushes(as::kPushU); ++i) {
    show(model::kGprCount + model::kQueueDepth + i, after.u[i]);
  }
  return results;
}

std::string Tracer::memory_results(std::span<const model::ByteRange> writes) const {
  if (writes.empty()) return {};
  uint64_t bytes = 0;
  for (const model::ByteRange& range : writes) bytes += range.size;
  const uint64_t first = writes.front().address;
  const std::string place = sim::describe_address(*program_, first);
  uint64_t value = 0;
  if (writes.size() > 1 || bytes > sizeof value) {
    return fmt::format("{} bytes stored from {}", bytes, place);
  }
  std::memcpy(&value, &program_->memory[first], bytes);
  return fmt::format("[{}] = 0x{:0{}x}", place, value, 2 * bytes);
}

void Tracer::row(uint64_t cycle, unsigned pe, uint64_t pc, std::string_view what,
                 std::string_view results) {
  row(std::to_string(cycle), std::to_string(pe), fmt::format("{:#x}", pc),
      program_->image.source_of(pc), what, results);
}

void Tracer::row(std::string_view cycle, std::string_view pe, std::string_view pc,
                 std::string_view source, std::string_view what, std::string_view results) {
  const std::string pe_column = before_.size() > 1 ? fmt::format(" {:>2}", pe) : "";
  std::string text = fmt::format("{:>8}{} {:>8}  {:<{}}  {:<40}  {}", cycle, pe_column, pc, source,
                                 source_width_, what, results);
  text.erase(text.find_last_not_of(' ') + 1);
  out_ << text + '\n';
}

}  // namespace pto::observe
