#include "tb/regress/program_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace pto::regress {

using isa::DataType;
using isa::TileShape;

namespace {

// In words. It is prime, so that a wrong address seldom finds the right data.
constexpr unsigned kPeriod = 31;

void set_element(std::vector<uint64_t>& words, size_t bit, unsigned bits, uint64_t value) {
  words[bit / 64] |= (value & ones(bits)) << bit % 64;
}

unsigned destination_bytes(const Bundle& bundle, size_t index) {
  return bundle.predicate_size != 0 ? TileShape{.size = bundle.predicate_size}.bytes()
                                    : bundle.destinations[index].bytes();
}

}  // namespace

void Bundle::add_attribute(std::string_view word) {
  if (!word.empty()) attributes += fmt::format("{}{}", attributes.empty() ? "" : ", ", word);
}

ProgramBuilder::ProgramBuilder(const sim::Config& config, uint64_t seed)
    : Random(seed),
      hands(config.hand_bytes),
      shared(config.shared_bytes),
      config_(config),
      pes_(config.pes()) {
  for (const isa::HandInfo& hand : isa::rows<isa::Hand>()) preferred_hands.push_back(hand.id);
  data_ = "arena:\n" + each_pe([&](unsigned) {
            std::vector<uint64_t> noise(kPeriod);
            for (uint64_t& each : noise) each = word();
            // One more period covers a scalar access that runs past the end.
            return data_text(noise, divide_up(kArenaBytes, 8 * kPeriod) + 1);
          });
  append("");
}

std::string ProgramBuilder::each_pe(const std::function<std::string(unsigned)>& text) const {
  if (pes_ == 1) return text(0);
  std::string all;
  for (unsigned pe = 0; pe < pes_; ++pe) all += (pe == 0 ? '{' : '|') + text(pe);
  return all + '}';
}

TileShape ProgramBuilder::shape(DataType type, unsigned most) {
  return ordinary_shape(*this, type,
                        std::min<unsigned>(largest, size_for(most * element_bits(type))));
}

std::vector<unsigned> ProgramBuilder::dimensions(const TileShape& shape) {
  std::vector<unsigned> values = dimensions_of(shape);
  if (shape.rows == 1 && one_in(2)) values[1] = 0;
  if (shape.pitch == shape.columns && one_in(2)) values[2] = 0;
  return values;
}

Tile ProgramBuilder::find(const std::function<bool(const TileRecord&)>& wanted) {
  std::vector<Tile> found = hands.readable();
  std::erase_if(found, [&](const Tile& tile) { return !wanted(*tile); });
  if (found.empty()) return nullptr;
  return one_in(2) ? *std::ranges::max_element(found, {}, &TileRecord::number) : pick(found);
}

Tile ProgramBuilder::operand(const TileShape& shape) {
  Tile old = find([&](const TileRecord& tile) { return tile.usable() && tile.shape == shape; });
  return old && !one_in(4) ? old : load(shape, any_values(*this, shape.type));
}

// Data.

std::string ProgramBuilder::new_label() { return fmt::format("at{}", ++labels_); }

std::string ProgramBuilder::data_text(std::span<const uint64_t> words, unsigned repeats) {
  std::string text;
  if (repeats > 1) text += fmt::format(".rept {}\n", repeats);
  for (size_t i = 0; i < words.size(); ++i) {
    const bool ends_line = i % 4 == 3 || i + 1 == words.size();
    text +=
        fmt::format("{}{:#x}{}", i % 4 == 0 ? "  .quad " : "", words[i], ends_line ? "\n" : ", ");
  }
  if (repeats > 1) text += ".endr\n";
  data_bytes_ += words.size_bytes() * repeats;
  return text;
}

Rows ProgramBuilder::place(const TileShape& shape, std::span<const uint64_t> elements) {
  const unsigned bits = element_bits(shape.type);
  const unsigned stride = row_bytes(shape);
  std::vector<uint64_t> words(divide_up(shape.rows * stride, 8));
  for (size_t i = 0; i < elements.size(); ++i) {
    set_element(words, i / shape.columns * stride * 8 + i % shape.columns * bits, bits,
                elements[i]);
  }
  return {labelled(each_pe([&](unsigned) { return data_text(words, 1); })), 0,
          static_cast<int>(stride)};
}

Rows ProgramBuilder::place(const TileShape& shape, const Values& values) {
  const unsigned bits = element_bits(shape.type);
  const unsigned stride = row_bytes(shape);
  const unsigned needed = divide_up(shape.rows * stride, 8);
  const auto drawn = [&](unsigned) {
    std::vector<uint64_t> words(std::min(needed, kPeriod));
    for (size_t bit = 0; bit < 64 * words.size(); bit += bits)
      set_element(words, bit, bits, values());
    return data_text(words, divide_up(needed, kPeriod));
  };
  return {labelled(each_pe(drawn)), 0, static_cast<int>(stride)};
}

std::string ProgramBuilder::labelled(const std::string& data) {
  std::string label = new_label();
  data_ += label + ":\n" + data;
  return label;
}

Rows ProgramBuilder::in_arena(const TileShape& shape) {
  const unsigned unit = divide_up(element_bits(shape.type), 8);
  const unsigned row = row_bytes(shape);
  const unsigned steps = shape.rows - 1U;
  const unsigned widest =
      std::min(one_in(8) ? kArenaBytes : 2 * row + 64, (kArenaBytes - row) / std::max(steps, 1U));
  const unsigned stride = one_in(2) ? row : unit * below(widest / unit + 1);
  const unsigned span = steps * stride + row;
  unsigned offset = one_in(4) ? below(kArenaBytes) : focus - std::min(focus, below(span + 1));
  offset = std::min(offset, kArenaBytes - span);
  offset -= offset % (one_in(3) ? 64 : unit);
  if (!one_in(8)) return {"arena", static_cast<int>(offset), static_cast<int>(stride)};
  return {"arena", static_cast<int>(offset + steps * stride), -static_cast<int>(stride)};
}

// Transfers.

Bundle ProgramBuilder::transfer(isa::TileOp op, const TileShape& shape, const Rows& rows) {
  Bundle bundle{.op = op,
                .type = shape.type,
                .dimensions = dimensions_of(shape),
                .scalars = {static_cast<uint64_t>(rows.offset), static_cast<uint64_t>(rows.stride)},
                .base = rows.symbol};
  const bool cube = info(shape.layout).cube;
  const auto leaves = [&](const auto& code) { return code.from == shape.layout; };
  bundle.add_attribute(cube && op == isa::TileOp::kTSTORE ? row<isa::LayoutCode>(leaves).name
                                                          : code_for(*this, shape.layout));
  if (cube) bundle.add_attribute(row<isa::Pad>().name);
  return bundle;
}

void ProgramBuilder::randomise_per_pe(Bundle& bundle, const TileShape& shape) {
  if (pes_ == 1 || bundle.base != "arena") return;
  for (unsigned pe = 0; pe < pes_; ++pe) {
    const Rows rows = in_arena(shape);
    bundle.per_pe_scalars.push_back(
        {static_cast<uint64_t>(rows.offset), static_cast<uint64_t>(rows.stride)});
  }
}

Tile ProgramBuilder::load(const TileShape& shape, const Rows& rows, bool clean) {
  Bundle bundle = transfer(isa::TileOp::kTLOAD, shape, rows);
  if (!info(shape.layout).cube) bundle.dimensions = dimensions(shape);
  if (one_in(16)) bundle.mask = part_of(*this, kAllPes);
  bundle.destinations = {shape};
  bundle.clean = clean;
  return emit(bundle).front();
}

Tile ProgramBuilder::load(const TileShape& shape, std::span<const uint64_t> elements) {
  return load(shape, place(shape, elements), true);
}

Tile ProgramBuilder::load(const TileShape& shape, const Values& values) {
  return load(shape, place(shape, values), true);
}

void ProgramBuilder::store(const Tile& tile, const Rows& rows) {
  Bundle bundle = transfer(isa::TileOp::kTSTORE, tile->shape, rows);
  if (!info(tile->shape.layout).cube && one_in(2)) bundle.dimensions.clear();
  bundle.mask = one_in(8) ? part_of(*this, tile->holders) : tile->holders;
  bundle.sources = {tile};
  emit(bundle);
}

// Bundles.

std::vector<isa::Hand> ProgramBuilder::choose_hands(const Bundle& bundle) {
  const bool has_c = info(bundle.op).addend == isa::Addend::kAccumulator;
  std::vector<isa::Hand> chosen;
  const auto takes_next = [&](isa::Hand hand) {
    size_t count = 1;
    unsigned bytes = destination_bytes(bundle, chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (chosen[i] != hand) continue;
      ++count;
      bytes += destination_bytes(bundle, i);
    }
    if (has_c && chosen.empty()) {
      // On a PE that was masked out of some bundles, C has a lower age.
      const unsigned c = hands.selector(bundle.sources[0]).value_or(0);
      if (c == code(hand) || (pes_ > 1 && c > code(hand) && c < isa::kTilesPerHand)) return false;
    }
    return hands.has_room(hand, count, bytes, bundle.sources);
  };
  while (chosen.size() < bundle.destinations.size()) {
    isa::Hand hand = pick(preferred_hands);
    for (size_t tried = 1; !takes_next(hand); ++tried) {
      if (tried == isa::rows<isa::Hand>().size()) throw StepAborted();
      hand = isa::rows<isa::Hand>()[(code(hand) + 1) % isa::rows<isa::Hand>().size()].id;
    }
    chosen.push_back(hand);
  }
  return chosen;
}

std::vector<Tile> ProgramBuilder::emit(Bundle bundle) {
  unsigned holders = kAllPes;
  for (const Tile& source : bundle.sources) {
    if (!hands.selector(source)) throw StepAborted();
    if (pes_ > 1) holders &= source->holders;
  }
  if (bundle.written && (bundle.mask & ~holders) != 0) throw StepAborted();
  bundle.mask &= holders;
  if (bundle.mask == 0) throw StepAborted();
  if (intercept) intercept(bundle);
  return emit_to(bundle, choose_hands(bundle));
}

std::vector<Tile> ProgramBuilder::emit_to(const Bundle& bundle, std::span<const isa::Hand> chosen) {
  std::vector<Tile> made;
  std::vector<std::string> names;
  std::vector<Piece::Destination> destinations;
  for (size_t i = 0; i < chosen.size(); ++i) {
    made.push_back(std::make_shared<TileRecord>(
        TileRecord{tiles_++, bundle.destinations[i], destination_bytes(bundle, i), bundle.mask,
                   bundle.predicate_size != 0, bundle.partial, bundle.clean}));
    hands.push(chosen[i], made[i]);
    names.push_back(fmt::format("{}<{}>", name(chosen[i]), isa::size_text(made[i]->bytes)));
    destinations.push_back({made[i]->number, chosen[i]});
  }
  if (bundle.written) shared.write(*bundle.written);
  append(bundle_text(*this, bundle, names));
  listing_.back().destinations = destinations;
  if (pes_ > 1) listing_.back().selected = bundle.mask;
  for (const Tile& source : bundle.sources) listing_.back().sources.push_back(source->number);
  return made;
}

void ProgramBuilder::append(std::string code) {
  listing_.push_back({std::move(code), std::exchange(data_, {}), {}, {}, active_pes});
}

}  // namespace pto::regress
