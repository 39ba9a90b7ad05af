// Post-processing on the whole core, in lockstep with the model, where the conformance vectors do
// not go: the widest tiles, every group size, all options at once, and jobs back to back.
#include <fmt/format.h>

#include <bit>
#include <map>

#include "tb/tests/rtl/post/jobs.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto::post {
namespace {

using isa::DataType;
using isa::Prequant;
using isa::SourceKind;

constexpr unsigned kTerms = 2;
constexpr unsigned kWidestLocalB = 512;

// Writes a kernel. A job gives its mode, shape and parameters; its sums come from random factors.
class Writer {
 public:
  explicit Writer(Generator& random) : random_(&random) {}

  // All the loads, then the products with nothing between them, then all the stores.
  void add(std::span<const Job> jobs) {
    std::vector<std::vector<Tile>> tiles;
    for (const Job& job : jobs) tiles.push_back(load_sources(job));
    for (size_t i = 0; i < jobs.size(); ++i) tiles[i] = multiply(jobs[i], tiles[i]);
    for (const auto& results : tiles) {
      for (const Tile& tile : results) store(tile);
    }
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(".globl _start\n_start:\n{}C.BSTART.SYS\nebreak 0\n.data\n{}", code_, data_);
  }
  [[nodiscard]] uint64_t macs() const { return macs_; }

 private:
  struct Tile {
    char hand;  // 'S' for a Shared tile
    DataType type;
    unsigned rows;
    unsigned columns;
    std::string_view layout{};  // M16, M32 or N8; nothing if row-major
    unsigned pitch = std::bit_ceil(columns);
    unsigned serial = 0;

    [[nodiscard]] unsigned row_bytes() const { return (columns * isa::element_bits(type) + 7) / 8; }

    [[nodiscard]] std::string size() const {
      const unsigned height = layout == "M16" ? 16 : layout == "M32" ? 32 : rows;
      unsigned bytes = height * pitch * isa::element_bits(type) / 8;
      if (layout == "N8") bytes = pitch * 16;
      return isa::size_text(std::max(128U, std::bit_ceil(bytes)));
    }
  };

  template <typename... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    code_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  [[nodiscard]] std::string source(const Tile& tile) const {
    return fmt::format("{}#{}", tile.hand, pushed_.at(tile.hand) - tile.serial);
  }

  std::string destination(Tile& tile) {
    tile.serial = pushed_[tile.hand]++;
    return fmt::format("->{}<{}>", tile.hand, tile.size());
  }

  // Leaves the address of new data in a0.
  void point_at(const std::string& directives) {
    data_ += fmt::format(".p2align 3\ndata{}:\n{}", labels_, directives);
    emit("C.BSTART.STD\nhl.liu data{}, ->a0", labels_);
    ++labels_;
  }

  template <typename Element>
  static std::string directives(const std::vector<Element>& elements) {
    const char* directive = sizeof(Element) == 2   ? ".2byte"
                            : sizeof(Element) == 4 ? ".4byte"
                                                   : ".quad";
    std::string text;
    for (const Element element : elements) text += fmt::format("{} {:#x}\n", directive, element);
    return text;
  }

  void start_transfer(std::string_view operation, const Tile& tile, const std::string& conversion) {
    emit("hl.liu {}, ->a1\nBSTART.TLSU {}, {}", tile.row_bytes(), operation, name(tile.type));
    if (!tile.layout.empty()) emit("B.DATR {}", conversion);
    emit("B.DIM zero, {}, ->lb0\nB.DIM zero, {}, ->lb1", tile.columns, tile.rows);
    if (tile.layout.empty()) emit("B.DIM zero, {}, ->lb2", tile.pitch);
  }

  template <typename Element>
  Tile load(Tile tile, const std::vector<Element>& elements) {
    point_at(directives(elements));
    start_transfer("TLOAD", tile, fmt::format("ND2{}", tile.layout));
    if (tile.hand == 'S') {
      emit("B.IOS mask=1111, ->S0<8KB>");
    } else {
      emit("B.IOT mask=1111, last, {}", destination(tile));
    }
    emit("B.IOR [a0, a1], []");
    return tile;
  }

  void store(const Tile& tile) {
    point_at(fmt::format(".zero {}\n", tile.rows * tile.row_bytes()));
    start_transfer("TSTORE", tile, fmt::format("{}2ND", tile.layout));
    emit("B.IOT {}, mask=1111, last\nB.IOR [a0, a1], []", source(tile));
  }

  static DataType input_type(const Job& job) {
    if (job.mode.sum_type == DataType::kFP32) return DataType::kFP32;
    return job.mode.sum_type == DataType::kS32 ? DataType::kS16 : DataType::kU16;
  }

  static std::string_view layout_of(const Job& job) {
    return job.cell_rows() == 16 ? "M16" : "M32";
  }

  // A floating A is near one, and B's first row is the job's first row of sums.
  std::vector<Tile> load_factors(const Job& job) {
    const Tile a{'t', input_type(job), job.m, kTerms, layout_of(job)};
    const Tile b = job.n > kWidestLocalB ? Tile{'S', a.type, kTerms, job.n}
                                         : Tile{'t', a.type, kTerms, job.n, "N8"};
    if (a.type == DataType::kFP32) {
      std::vector<uint32_t> left(size_t{job.m} * kTerms);
      for (uint32_t& x : left)
        x = random_->below(2) << 31 | (0x3f000000 + (random_->below(16) << 20));
      std::vector<uint32_t> right(job.sums.begin(), job.sums.begin() + job.n);
      right.resize(size_t{job.n} * kTerms);
      return {load(a, left), load(b, right)};
    }
    const auto integers = [&](unsigned count) {
      std::vector<uint16_t> values(size_t{count} * kTerms);
      for (uint16_t& x : values) {
        x = static_cast<uint16_t>(random_->below(2U << random_->below(16)) - 100);
      }
      return values;
    };
    return {load(a, integers(job.m)), load(b, integers(job.n))};
  }

  std::vector<Tile> load_sources(const Job& job) {
    const DataType type = job.mode.sum_type;
    std::vector<Tile> tiles = load_factors(job);
    if (tiles.back().hand == 'S') tiles.pop_back();
    if (!job.bias.empty()) tiles.push_back(load({'u', type, 1, job.n}, job.bias));
    if (!job.seeds.empty()) {
      tiles.push_back(load({'n', type, job.m, 1, "", 1U << job.seeds_pitch_log2 % 4}, job.seeds));
    }
    if (info(job.mode.prequant).source == SourceKind::kVector) {
      tiles.push_back(load({'m', DataType::kU64, 1, job.n}, job.quant));
    }
    if (info(job.mode.relu).source == SourceKind::kVector) {
      tiles.push_back(load({'m', DataType::kU64, 1, job.n}, job.slope));
    }
    return tiles;
  }

  // Returns the destinations.
  std::vector<Tile> multiply(const Job& job, const std::vector<Tile>& sources) {
    const model::PostMode& mode = job.mode;
    std::vector<uint64_t> words;
    if (info(mode.prequant).source == SourceKind::kScalar) words.push_back(job.quant[0]);
    // A scale of zero is legal only as the lack of a B.IOR.
    const bool omitted = !words.empty() && words[0] == 0;
    if (info(mode.relu).source == SourceKind::kScalar) words.push_back(job.slope[0]);
    if (omitted) words.clear();
    if (!words.empty()) point_at(directives(words));
    for (size_t i = 0; i < words.size(); ++i) emit("ldi [a0, {}], ->a{}", 8 * i, 2 + i);

    emit("BSTART.CUBE TMATMUL{}, {}", job.bias.empty() ? "" : ".BIAS", name(input_type(job)));
    emit("B.DATR {}, Zero, {}, {}", name(input_type(job)), name(mode.control.rounding),
         mode.control.saturate ? "sat" : "nosat");
    emit("B.FPATR {}, {}, {}, {:d}, {:d}, {:d}, {:d}", code(mode.prequant), code(mode.relu),
         code(job.group_size), job.row_max, job.groups() != 0, !job.seeds.empty(), job.max_abs);
    emit("B.DIM zero, {}, ->lb0\nB.DIM zero, {}, ->lb1\nB.DIM zero, {}, ->lb2", job.m, job.n,
         kTerms);
    if (job.n > kWidestLocalB) emit("B.IOS S0, mask=1111");
    for (const Tile& tile : sources) emit("B.IOT {}, mask=1111", source(tile));

    std::vector<Tile> results{{'n', mode.output_type(), job.m, job.n, layout_of(job)}};
    if (job.row_max) results.push_back({'u', mode.sum_type, job.m, 1});
    if (job.groups() != 0) results.push_back({'u', mode.sum_type, job.m, job.groups()});
    for (Tile& tile : results) {
      emit("B.IOT mask=1111, {}{}", &tile == &results.back() ? "last, " : "", destination(tile));
    }
    if (!words.empty()) emit("B.IOR [a2{}], []", words.size() == 2 ? ", a3" : "");
    macs_ += uint64_t{job.m} * job.n * kTerms;
    return results;
  }

  Generator* random_;
  std::string code_, data_;
  std::map<char, unsigned> pushed_;
  unsigned labels_ = 0;
  uint64_t macs_ = 0;
};

class PostProcessing : public test::CoreTest {
 protected:
  static void expect_agreement(const Writer& writer, const sim::Options& options) {
    const sim::Outcome outcome = test::Kernel(writer.text()).run(options);
    ASSERT_TRUE(test::ok(outcome));
    EXPECT_EQ(outcome.counters.macs, writer.macs());
  }
};
PTO_ON_EVERY_CONFIG(PostProcessing);

TEST_P(PostProcessing, FillsAn8KiBTileOfEachWidthWithEveryOption) {
  Generator random(1);
  for (const isa::Layout layout : {isa::Layout::kCUBE_M16, isa::Layout::kCUBE_M32}) {
    for (const Prequant prequant : {Prequant::kVREQ4, Prequant::kVQF322HIF8_PRE, Prequant::kVDEQS16,
                                    Prequant::kVQF322F32_PRE}) {
      Job job = random.full_job(prequant, isa::Relu::kPReLU, layout);
      random.add_every_option(job, isa::GroupSize::kN8);
      Writer writer(random);
      writer.add({&job, 1});
      SCOPED_TRACE(job.describe());
      expect_agreement(writer, stalled(code(prequant)));
    }
  }
}

TEST_P(PostProcessing, TakesEveryGroupSizeWithAShortLastGroup) {
  Generator random(2);
  Writer writer(random);
  for (const auto& size : isa::rows<isa::GroupSize>()) {
    if (size.id == isa::GroupSize::kNone) continue;
    Job job;
    job.mode = random.mode(Prequant::kVQF322FP8_PRE, isa::Relu::kLReLU);
    job.m = 1 + random.below(job.cell_rows());
    job.n = 3 * size.columns + 1 + random.below(size.columns - 1);
    random.fill(job);
    random.add_every_option(job, size.id);
    writer.add({&job, 1});
  }
  expect_agreement(writer, steady());
}

TEST_P(PostProcessing, RunsJobsWithDifferentOptionsBackToBack) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    Generator random(seed);
    std::vector<Job> jobs(3);
    for (Job& job : jobs) {
      job = random.any_job(32);
      if (job.groups() == 3) job.group_size = isa::GroupSize::kN16;
    }
    Writer writer(random);
    writer.add(jobs);
    SCOPED_TRACE(fmt::format("seed {}", seed));
    expect_agreement(writer, seed % 2 == 0 ? steady() : stalled(seed));
  }
}

}  // namespace
}  // namespace pto::post
