#include "tb/verify/instrument/probes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tb/verify/instrument/runtime/probes.hpp"

namespace pto::instrument {
namespace {

class Prober {
 public:
  void add(File& file) {
    source_ = &file.source;
    for (const Procedure& procedure : file.procedures) {
      if (procedure.elaborated) {
        note("constant", procedure.name, procedure.body.tokens.first - 1);
      } else {
        branch(procedure.body, false);
      }
    }
    if (!file.has_clock) return;
    for (const Signal& signal : file.signals) watch(signal);
  }

  [[nodiscard]] const std::string& map() const { return map_; }

 private:
  void note(std::string_view what, const auto& id, size_t token, std::string_view more = "") {
    map_ +=
        fmt::format("{}\t{}\t{}\t{}{}\n", what, id, source_->path(), (*source_)[token].line, more);
  }

  [[nodiscard]] bool waived(const Statement& statement) const {
    return (*source_)[statement.tokens.first].waived;
  }

  [[nodiscard]] bool may_leave(const Statement& statement) const {
    const Token& first = (*source_)[statement.tokens.first];
    return first == "return" || first == "break" || first == "continue" ||
           std::ranges::any_of(statement.parts, [&](const auto& part) { return may_leave(part); });
  }

  unsigned put_probe(size_t token) {
    if (probes_ == kMaxProbes) source_->refuse(token, "there are more probes than kMaxProbes");
    source_->put_before(token, fmt::format(R"($c("pto::instrument::ran({});");)", probes_));
    return probes_++;
  }

  // A statement that control reaches by a choice.
  void branch(const Statement& statement, bool excluded) {
    if (statement.kind == Statement::kEmpty) return;
    if (statement.kind == Statement::kBlock) return block(statement, excluded);
    source_->put_before(statement.tokens.first, "begin");
    count(statement, put_probe(statement.tokens.first), excluded);
    source_->put_after(statement.tokens.last - 1, "end");
  }

  // One probe serves until a statement may leave the block. None can precede a declaration.
  void block(const Statement& block, bool excluded) {
    const auto& parts = block.parts;
    const auto first = std::ranges::find_if(
        parts, [](const Statement& part) { return part.kind != Statement::kDeclaration; });
    if (first == parts.end()) return;
    // The body of a function has no `begin`, and starts with its first statement.
    excluded = excluded || ((*source_)[block.tokens.first] == "begin" && waived(block));
    unsigned probe = put_probe(first->tokens.first);
    for (auto part = parts.begin(); part != parts.end(); ++part) {
      if (part > first && may_leave(part[-1])) probe = put_probe(part->tokens.first);
      count(*part, probe, excluded);
    }
  }

  void count(const Statement& statement, unsigned probe, bool excluded) {
    excluded = excluded || waived(statement);
    if (statement.kind != Statement::kBlock && statement.kind != Statement::kEmpty &&
        (statement.kind != Statement::kDeclaration || computes(statement))) {
      note(excluded ? "excluded" : "line", probe, statement.tokens.first);
    }
    if (statement.kind == Statement::kBlock) return block(statement, excluded);
    for (const Statement& part : statement.parts) branch(part, excluded);
  }

  [[nodiscard]] bool computes(const Statement& declaration) const {
    const auto [first, last] = declaration.tokens;
    for (size_t index = first; index < last; ++index) {
      if ((*source_)[index] == "=") return (*source_)[first] != "localparam";
    }
    return false;
  }

  void watch(const Signal& signal) {
    if (signals_ == kMaxSignals) source_->refuse(signal.name, "more signals than kMaxSignals");
    const std::string& name = (*source_)[signal.name].text;
    source_->put_after(
        signal.declared,
        fmt::format(
            R"(if ($unpacked_dimensions({0}) == 0 && $bits({0}) <= {2}) )"
            R"(begin : {0}_probe logic [$bits({0})-1:0] was; )"
            R"(initial $c("pto::instrument::declare({1}, ", $bits({0}), ");"); )"
            R"(always @(posedge clk_i) )"
            R"sv(if ($c1("pto::instrument::changed({1}, ", was, ", ", {0}, ")")) was = {0}; )sv"
            R"(end)",
            name, signals_, kMaxSignalBits));
    note("signal", signals_++, signal.name, "\t" + name);
  }

  Source* source_ = nullptr;
  unsigned probes_ = 0;
  unsigned signals_ = 0;
  std::string map_;
};

}  // namespace

std::string add_probes(std::span<File> files) {
  Prober prober;
  for (File& file : files) prober.add(file);
  return prober.map();
}

}  // namespace pto::instrument
