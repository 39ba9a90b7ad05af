#include "sw/tileop/api/loop_check.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>

namespace pto::tileop {
namespace {

constexpr size_t kMaxCheckedLoops = 256;  // each costs a fork
constexpr unsigned kTimeoutSeconds = 10;  // the body may wait for a thread that the child lacks

uint64_t hash(std::initializer_list<uint64_t> words) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(uint64_t)});
}

// A hash of each statement's operands, in which the body's own values and tiles are named by the
// statements that make them.
class Body {
 public:
  Body(const Recording& recording, uint32_t loop) : nodes_(recording.expressions), loop_(loop) {
    for (uint32_t at = loop + 1; at < recording.statements[loop].partner; ++at) {
      add(recording.statements[at], at);
    }
  }

  [[nodiscard]] bool carries(uint32_t tile) const {
    return entering.contains(tile) && writers.contains(tile);
  }

  std::vector<uint64_t> operands;
  std::map<uint32_t, uint32_t> entering;  // the first reader of each tile from before the body
  std::map<uint32_t, uint32_t> writers;   // the last writer of each tile

 private:
  void add(const Statement& statement, uint32_t at) {
    uint64_t all = hash({static_cast<uint64_t>(statement.step), of({statement.root})});
    for (const Scalar value : statement.values) all = hash({all, of(value)});
    for (const auto& dimension : statement.bundle.dimensions) {
      if (dimension) all = hash({all, of(*dimension)});
    }
    for (const TileUse& use : statement.sources) {
      const auto writer = writers.find(use.variable);
      const bool own = writer != writers.end();
      if (!own) entering.emplace(use.variable, at);
      all = hash({all, own, own ? writer->second - loop_ : use.variable});
    }
    for (const TileUse& use : statement.destinations) writers[use.variable] = at;
    operands.push_back(all);
  }

  uint64_t of(Scalar value) {
    const auto constant = static_cast<uint64_t>(value.constant);
    if (value.known()) return constant;
    if (!hashes_.contains(value.node)) hashes_.emplace(value.node, of_node(value.node));
    return hashes_.at(value.node) + constant;
  }

  // Sums and products order their terms by node, so their hashes must commute.
  uint64_t of_node(uint32_t index) {
    const Node& node = nodes_[index];
    const auto factor = static_cast<uint64_t>(node.factor);
    switch (node.op) {
      case ScalarOp::kRoot:
        return node.ready > loop_ ? hash({node.ready - loop_}) : hash({0, index});
      case ScalarOp::kAdd:
        return of(node.left) + factor * of(node.right);
      case ScalarOp::kMultiply:
        return of(node.left) * of(node.right);
      default:
        return hash({static_cast<uint64_t>(node.op), of(node.left), of(node.right), factor});
    }
  }

  const Expressions& nodes_;
  uint32_t loop_;
  std::map<uint32_t, uint64_t> hashes_;  // by node
};

// Equal for loops that come from the same source lines.
uint64_t hash_of_sites(const Recording& recording, uint32_t loop) {
  uint64_t all = 0;
  for (uint32_t at = loop; at < recording.statements[loop].partner; ++at) {
    const Statement& statement = recording.statements[at];
    all = hash({all, reinterpret_cast<uintptr_t>(statement.site.file), statement.site.line,
                statement.kind, code(statement.bundle.op)});
  }
  return all;
}

// `first` and `second` are the two kLoop statements. Returns the statement of the first loop that
// would have to change from one iteration to the next.
std::optional<uint32_t> first_change(const Recording& recording, uint32_t first, uint32_t second) {
  const Body before(recording, first);
  const Body after(recording, second);
  if (hash_of_sites(recording, first) == hash_of_sites(recording, second)) {
    const auto changed = std::ranges::mismatch(before.operands, after.operands).in1;
    if (changed == before.operands.end()) return std::nullopt;
    return first + 1 + static_cast<uint32_t>(changed - before.operands.begin());
  }
  // The host took another path. That is harmless if it only did some setting up on first use, but
  // not if the first pass restarts a tile that later passes accumulate in.
  for (const auto& [tile, writer] : before.writers) {
    if (after.carries(tile) && !before.carries(tile)) return writer;
  }
  return std::nullopt;
}

void isolate_child() {
  closefrom(0);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kTimeoutSeconds);
}

}  // namespace

bool begin_loop_check(Recording& recording, uint32_t loop) {
  if (recording.loop_check || recording.checked_loops.size() == kMaxCheckedLoops ||
      !recording.checked_loops.insert(hash_of_sites(recording, loop)).second) {
    return false;
  }
  void* page =
      mmap(nullptr, sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return false;
  auto* result = static_cast<uint32_t*>(page);
  const pid_t child = fork();
  if (child == 0) {
    isolate_child();
    recording.loop_check = {loop, result};
    return true;
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  const uint32_t changed = *result;
  munmap(page, sizeof(uint32_t));
  if (changed == 0) return false;
  fail(recording.statements[changed].site,
       fmt::format("this depends on a host variable that changes inside the run-time loop of line "
                   "{}, whose first pass is all that the core repeats; compute it from the loop's "
                   "index, as in `pointer + i * step`, keep it in a Variable, or use a plain `for`",
                   recording.statements[loop].site.line));
}

void end_loop_check(const Recording& recording, bool finished) {
  if (finished) {
    const auto [first, result] = recording.loop_check.value();
    *result = first_change(recording, first, recording.statements.back().partner).value_or(0);
  }
  _exit(0);
}

}  // namespace pto::tileop
