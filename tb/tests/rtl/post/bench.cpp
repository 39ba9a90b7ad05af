#include "tb/tests/rtl/post/bench.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>

#include "Vpost_default.h"
#include "Vpost_ulx3s.h"
#include "tb/tests/rtl/unit.hpp"

namespace pto::post {
namespace {

using test::require;

constexpr unsigned kCellBytes = 128;
constexpr unsigned kRunColumns = 16;
constexpr unsigned kStoreBytes = 512 * 1024;  // what the smaller configuration can address
constexpr unsigned kTimeout = 5000;           // cycles

struct Region {
  unsigned base = 0;
  unsigned bytes = 0;

  [[nodiscard]] bool holds(unsigned address) const { return address - base < bytes; }
};

// A job with its tiles in the store.
struct Placed {
  size_t index = 0;
  Region d, row_max, group_max;
  unsigned groups_log2 = 0;
  size_t unwritten_runs = 0;
};

struct Run {
  size_t job;
  unsigned row;
  unsigned column;
  bool last;
};

// The specification's CELL order, counted in elements.
unsigned cell_index(const Job& job, unsigned row, unsigned column) {
  const unsigned columns = job.cell_columns();
  unsigned inner = column % columns;
  if (columns == 16 && inner >= 4 && inner < 12) inner = inner < 8 ? inner + 4 : inner - 4;
  return (column / columns * job.cell_rows() + row) * columns + inner;
}

template <typename Unit>
class Bench {
 public:
  Bench(std::span<const Job> jobs, Timing timing)
      : jobs_(jobs),
        timing_(timing),
        random_(timing.seed),
        context_(timing.seed),
        unit_(&context_) {
    unit_.rst_ni = unit_.job_valid_i = unit_.sums_valid_i = 0;
    for (int cycle = 0; cycle < 3; ++cycle) test::tick(unit_);  // to empty the pipeline too
    unit_.rst_ni = 1;
    report_.lanes = unit_.lanes_o;
    report_.outcomes.resize(jobs.size());
  }

  Report run() {
    for (unsigned idle = 0; completed_ < jobs_.size(); ++idle, ++report_.latency) {
      require(idle < kTimeout, "post-processing hangs");
      if (unit_.job_valid_i == 0 && offered_ < jobs_.size() && !stalls(kJob)) offer_job();
      if (unit_.sums_valid_i == 0 && !unsent_.empty() && !stalls(kSums)) offer_beat();
      unit_.read_ready_i = !stalls(kRead);
      unit_.write_ready_i = !stalls(kWrite);
      unit_.clk_i = 0;
      unit_.eval();

      if (unit_.run_written_o != 0) read_run();
      if (unit_.completed_o != 0) complete();
      const bool job_taken = unit_.job_valid_i != 0 && unit_.job_ready_o != 0;
      const bool beat_taken = unit_.sums_valid_i != 0 && unit_.sums_ready_o != 0;
      const bool reads = unit_.read_valid_o != 0 && unit_.read_ready_i != 0;
      const unsigned address =
          reads ? word_of(unit_.read_address_o) : random_.below(kStoreBytes / 2);
      if (unit_.write_valid_o != 0 && unit_.write_ready_i != 0) write();
      if (unit_.sums_valid_i != 0 && !beat_taken && report_.beats != 0) ++report_.refused_beats;
      unit_.clk_i = 1;
      unit_.eval();

      std::memcpy(unit_.read_data_i.data(), &store_.at(address), unit_.port_bytes_o);
      if (job_taken) unit_.job_valid_i = 0;
      if (beat_taken) {
        next_beat();
        idle = report_.latency = 0;
      }
    }
    --report_.latency;
    return std::move(report_);
  }

 private:
  enum Channel { kJob, kSums, kRead, kWrite, kChannels };

  bool stalls(Channel channel) {
    if (timing_.stalls == 0) return false;
    unsigned& burst = bursts_.at(channel);
    if (burst == 0 && random_.below(300) == 0) burst = random_.below(60);
    if (burst == 0) return random_.chance(timing_.stalls);
    --burst;
    return true;
  }

  [[nodiscard]] unsigned word_of(unsigned address) const {
    return address - address % unit_.port_bytes_o;
  }

  // Whole CELLs of the store, which is a ring, filled with what no result is likely to be.
  Region allocate(size_t bytes) {
    const auto size = static_cast<unsigned>((bytes + kCellBytes - 1) / kCellBytes * kCellBytes);
    if (free_ + size > kStoreBytes) free_ = 0;
    const Region region{free_, size};
    std::fill_n(store_.begin() + free_, size, 0x5b);
    free_ += size;
    return region;
  }

  template <typename Element>
  unsigned put(const std::vector<Element>& elements, unsigned pitch_log2 = 0) {
    const unsigned base = allocate(elements.size() * sizeof(Element) << pitch_log2).base;
    for (size_t i = 0; i < elements.size(); ++i) {
      std::memcpy(&store_.at(base + (i * sizeof(Element) << pitch_log2)), &elements[i],
                  sizeof(Element));
    }
    return base;
  }

  [[nodiscard]] uint32_t get(Region tile, unsigned index, unsigned bits = 32) const {
    uint32_t word = 0;
    std::memcpy(&word, &store_.at(tile.base + index * bits / 32 * 4), sizeof word);
    return word >> index * bits % 32 & ~0U >> (32 - bits);
  }

  void offer_job() {
    const Job& job = jobs_[offered_];
    const bool quant_tile = info(job.mode.prequant).source == isa::SourceKind::kVector;
    const bool slope_tile = job.mode.relu == isa::Relu::kPReLU;
    Placed placed;
    placed.index = offered_;
    placed.groups_log2 = static_cast<unsigned>(std::countr_zero(std::bit_ceil(job.groups())));
    placed.d = allocate(size_t{(job.n - 1) / job.cell_columns() + 1} * kCellBytes);
    if (job.row_max) placed.row_max = allocate(size_t{job.m} * 4);
    if (job.groups() != 0) placed.group_max = allocate(size_t{job.m} * 4 << placed.groups_log2);
    placed.unwritten_runs = plan_runs(job);
    placed_.push_back(placed);
    report_.outcomes[offered_].d.resize(job.sums.size());

    unit_.job_valid_i = 1;
    unit_.tag_i = static_cast<unsigned>(offered_++ % unit_.tags_o);
    unit_.m_i = job.m;
    unit_.n_i = job.n;
    unit_.sum_type_i = code(job.mode.sum_type);
    unit_.d_type_i = code(job.mode.output_type());
    unit_.layout_i = code(job.layout);
    unit_.prequant_i = code(job.mode.prequant);
    unit_.relu_i = code(job.mode.relu);
    unit_.rounding_i = code(job.mode.control.rounding);
    unit_.saturate_i = job.mode.control.saturate;
    unit_.group_size_i = code(job.group_size);
    unit_.has_bias_i = !job.bias.empty();
    unit_.has_row_max_i = job.row_max;
    unit_.has_seeds_i = !job.seeds.empty();
    unit_.max_abs_i = job.max_abs;
    unit_.quant_word_i = quant_tile ? 0 : job.quant[0];
    unit_.slope_word_i = slope_tile ? 0 : job.slope[0];
    unit_.d_i = placed.d.base;
    unit_.bias_i = put(job.bias);
    unit_.quant_i = quant_tile ? put(job.quant) : 0;
    unit_.slope_i = slope_tile ? put(job.slope) : 0;
    unit_.seeds_i = put(job.seeds, job.seeds_pitch_log2);
    unit_.seeds_pitch_log2_i = job.seeds_pitch_log2;
    unit_.row_max_i = placed.row_max.base;
    unit_.group_max_i = placed.group_max.base;
    unit_.groups_log2_i = placed.groups_log2;
  }

  // Each band of rows gets its columns in order; the bands take turns, or come at random.
  size_t plan_runs(const Job& job) {
    const unsigned bands = (job.m - 1) / report_.lanes + 1;
    std::vector<unsigned> order(size_t{bands} * ((job.n - 1) / kRunColumns + 1));
    for (unsigned i = 0; i < order.size(); ++i) {
      order[i] = i % bands;
      if (timing_.stalls != 0) std::swap(order[i], order[random_.below(i + 1)]);
    }
    std::vector<unsigned> columns(bands);
    for (const unsigned band : order) {
      unsent_.push_back({offered_, band * report_.lanes, columns[band], false});
      columns[band] += kRunColumns;
    }
    unsent_.back().last = true;
    return order.size();
  }

  [[nodiscard]] unsigned end_of(const Run& run) const {
    return std::min(run.column + kRunColumns, jobs_[run.job].n);
  }

  void offer_beat() {
    const Run& run = unsent_.front();
    const Job& job = jobs_[run.job];
    unit_.sums_valid_i = 1;
    unit_.row_i = run.row;
    unit_.column_i = run.column + beat_;
    unit_.last_i = run.last && unit_.column_i + 1 == end_of(run);
    // Rows from M on hold values that would raise flags, if they counted.
    constexpr std::array kNoise{0x7f800001U, 0x80000000U, 0x7f7fffffU, 0x00000001U};
    for (unsigned lane = 0; lane < report_.lanes; ++lane) {
      const unsigned row = run.row + lane;
      unit_.sums_i[lane] =
          row < job.m ? job.sums[row * job.n + unit_.column_i] : kNoise.at(lane % kNoise.size());
    }
  }

  void next_beat() {
    ++report_.beats;
    unit_.sums_valid_i = 0;
    if (unsent_.front().column + ++beat_ < end_of(unsent_.front())) return;
    unwritten_.push_back(unsent_.front());
    unsent_.pop_front();
    beat_ = 0;
  }

  void write() {
    require(!placed_.empty(), "a write belongs to no job");
    ++report_.writes;
    for (unsigned nibble = 0; nibble < 2 * unit_.port_bytes_o; ++nibble) {
      if ((unit_.write_strobe_o[nibble / 32] >> nibble % 32 & 1) == 0) continue;
      const unsigned address = word_of(unit_.write_address_o) + nibble / 2;
      require(std::ranges::any_of(placed_,
                                  [&](const Placed& job) {
                                    return job.d.holds(address) || job.row_max.holds(address) ||
                                           job.group_max.holds(address);
                                  }),
              "a write is outside every destination");
      const unsigned value = unit_.write_data_o[nibble / 8] >> nibble % 8 * 4 & 0xf;
      uint8_t& byte = store_[address];
      byte = static_cast<uint8_t>(nibble % 2 == 0 ? (byte & 0xf0U) | value
                                                  : (byte & 0x0fU) | value << 4);
    }
  }

  void read_run() {
    require(!unwritten_.empty(), "a run is reported before its sums have come");
    const Run run = unwritten_.front();
    unwritten_.pop_front();
    Placed& placed = placed_.front();
    require(placed.index == run.job, "a run is reported before the last job's completion");
    --placed.unwritten_runs;
    const Job& job = jobs_[run.job];
    const unsigned bits = isa::element_bits(job.mode.output_type());
    for (unsigned row = run.row; row < std::min(run.row + report_.lanes, job.m); ++row) {
      for (unsigned column = run.column; column < end_of(run); ++column) {
        report_.outcomes[run.job].d[row * job.n + column] =
            get(placed.d, cell_index(job, row, column), bits);
      }
    }
  }

  void complete() {
    require(!placed_.empty() && placed_.front().unwritten_runs == 0, "a job completes early");
    require(unit_.completed_tag_o == completed_ % unit_.tags_o, "a job completes with another tag");
    const Placed& placed = placed_.front();
    const Job& job = jobs_[completed_];
    Outcome& outcome = report_.outcomes[completed_++];
    outcome.flags = unit_.flags_o;
    for (unsigned row = 0; row < job.m; ++row) {
      if (job.row_max) outcome.row_max.push_back(get(placed.row_max, row));
      for (unsigned group = 0; group < job.groups(); ++group) {
        outcome.group_max.push_back(get(placed.group_max, (row << placed.groups_log2) + group));
      }
    }
    placed_.pop_front();
  }

  std::span<const Job> jobs_;
  Timing timing_;
  Generator random_;
  test::RandomContext context_;
  Unit unit_;
  Report report_;
  std::vector<uint8_t> store_ = std::vector<uint8_t>(kStoreBytes);
  unsigned free_ = 0;
  std::array<unsigned, kChannels> bursts_{};
  std::deque<Placed> placed_;
  std::deque<Run> unsent_, unwritten_;
  unsigned beat_ = 0;  // of the first unsent run
  size_t offered_ = 0;
  size_t completed_ = 0;
};

}  // namespace

Report run(Config config, std::span<const Job> jobs, Timing timing) {
  if (config == Config::kDefault) return Bench<Vpost_default>(jobs, timing).run();
  return Bench<Vpost_ulx3s>(jobs, timing).run();
}

}  // namespace pto::post
