// Lists a run's instructions and bundles, and the tiles that chosen bundles make.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "tb/observe/dump.hpp"
#include "tb/sim/observer.hpp"

namespace pto::observe {

// The bundles whose destinations are dumped.
class Selection {
 public:
  // "all", a bundle's number, or the FILE:LINE of a BSTART, where FILE may lack its folders.
  // Anything else is an InputError.
  explicit Selection(std::string text);

  [[nodiscard]] bool matches(const sim::Bundle& bundle, std::string_view source) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  uint64_t number_ = 0;
};

struct TraceOptions {
  bool instructions = true;  // otherwise only the dumps
  std::vector<Selection> dumps;
  DumpFormat format;
};

class Tracer final : public sim::Observer {
 public:
  Tracer(std::ostream& out, TraceOptions options);

  // The selections for which no tile has been dumped.
  [[nodiscard]] std::vector<std::string> unmatched() const;

  void begin(const sim::Program& program, const sim::Options& options) override;
  void end(sim::Outcome& outcome) override;

  [[nodiscard]] bool follows_events() const override { return true; }
  void completed(uint64_t cycle, const sim::Bundle& bundle) override;
  void issued(uint64_t cycle, const sim::Bundle& bundle) override;
  void retired(uint64_t cycle, const sim::Retirement& retirement) override;

 private:
  [[nodiscard]] bool lists(uint64_t cycle) const;
  [[nodiscard]] std::string register_results(const sim::Retirement& retirement) const;
  [[nodiscard]] std::string memory_results(std::span<const model::ByteRange> writes) const;
  bool selects(const sim::Bundle& bundle);
  void row(uint64_t cycle, unsigned pe, uint64_t pc, std::string_view what,
           std::string_view results);
  void row(std::string_view cycle, std::string_view pe, std::string_view pc,
           std::string_view source, std::string_view what, std::string_view results);

  std::ostream& out_;
  TraceOptions options_;
  std::vector<bool> matched_;  // by selection
  const sim::Program* program_ = nullptr;
  sim::Window window_;
  bool model_alone_ = false;
  size_t source_width_ = 0;
  std::vector<model::Registers> before_;  // by PE
};

}  // namespace pto::observe
