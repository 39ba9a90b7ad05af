#include "sw/tileop/lower/access.hpp"

namespace pto::tileop {
namespace {

// What a node holds: a buffer's number for a pointer into it, or one of these.
using Content = int64_t;
constexpr Content kUnset = -1;
constexpr Content kNumber = -2;
constexpr Content kMixed = -3;

Content content_of(const Node& node, Content left, Content right) {
  if (node.op == ScalarOp::kSymbol) return node.factor;
  if (left == kUnset || right == kUnset) return kUnset;
  if (left == kNumber && right == kNumber) return kNumber;
  if (node.op != ScalarOp::kAdd) return kMixed;
  if (right == kNumber) return left;
  return left == kNumber && node.factor == 1 ? right : kMixed;
}

}  // namespace

std::vector<std::optional<size_t>> pointed_buffers(const Recording& recording) {
  const Expressions& nodes = recording.expressions;
  std::vector<Content> contents(nodes.size(), kUnset);
  contents[0] = kNumber;
  for (bool changed = true; changed;) {
    changed = false;
    const auto merge = [&](uint32_t node, Content added) {
      Content& content = contents[node];
      if (added == kUnset || added == content || content == kMixed) return;
      content = content == kUnset ? added : kMixed;
      changed = true;
    };
    uint32_t next = 1;
    const auto compute_up_to = [&](uint32_t last) {
      for (; next <= last; ++next) {
        const Node& node = nodes[next];
        if (node.op == ScalarOp::kRoot) continue;
        merge(next, content_of(node, contents[node.left.node], contents[node.right.node]));
      }
    };
    for (const Statement& statement : recording.statements) {
      if (statement.kind == Statement::kAssign || statement.kind == Statement::kLoop) {
        compute_up_to(statement.values[0].node);
        merge(statement.root, contents[statement.values[0].node]);
      } else if (statement.root != 0) {
        merge(statement.root, kNumber);
      }
    }
    compute_up_to(nodes.size() - 1);
  }
  std::vector<std::optional<size_t>> buffers(nodes.size());
  for (size_t node = 0; node < buffers.size(); ++node) {
    if (contents[node] >= 0) buffers[node] = static_cast<size_t>(contents[node]);
  }
  return buffers;
}

std::optional<Access> access_of(const Recording& recording, const Statement& statement) {
  using enum isa::TileOp;
  const auto& values = statement.values;
  if (statement.kind == Statement::kLoad) return Access{.address = values[0], .reads = true};
  if (statement.kind == Statement::kStore) return Access{.address = values[0], .writes = true};

  const Bundle& bundle = statement.bundle;
  if (bundle.op == kTLOAD || bundle.op == kTSTORE) {
    const bool load = bundle.op == kTLOAD;
    const TileUse& use = load ? statement.destinations[0] : statement.sources[0];
    const TileVariable& tile = recording.tiles[use.variable];
    return Access{.address = values[0],
                  .stride = values[1],
                  .rows = bundle.dimensions[1].value(),
                  .columns = bundle.dimensions[0].value(),
                  .reads = load,
                  .writes = !load,
                  .shared = tile.type.shared ? &tile : nullptr};
  }
  const auto& pattern = info(info(info(bundle.op).schema).pattern);
  if (!pattern.loads && !pattern.stores) return std::nullopt;
  return Access{
      .address = values[0], .reads = pattern.loads, .writes = pattern.stores, .indexed = true};
}

}  // namespace pto::tileop
