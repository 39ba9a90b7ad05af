// A software pipeline of four stages. One step processes 32 queries against 64 keys. Its data moves
// between the CUBE and the vector unit three times, through memory, so without overlap every engine
// would be mostly idle.
//
// With four PEs, each takes 32 queries and loads a quarter of the keys, which are Shared.
#include "sw/kernels/attention.hpp"

#include <fmt/format.h>

#include <cmath>
#include <common/pto_tileop.hpp>

#include "sw/base/error.hpp"

namespace pto::kernels {
namespace {

constexpr int kHead = Attention::kHeadSize;
constexpr int kQueries = 32;
constexpr int kKeys = 64;
constexpr int kPes = 4;
constexpr int64_t kMaxKeys = 4096;  // the code grows with them

// A step's keys, values and outputs each fill two tiles.
constexpr std::array kHalves{0U, 1U};
constexpr int kHalfKeys = kKeys / 2;
constexpr int kHalfHead = kHead / 2;

template <typename T>
using Tokens = global_tensor<T, RowMajor<DYNAMIC, kHead>>;
template <typename T, int Columns>
using Scratch = global_tensor<T, RowMajor<kQueries, Columns>>;
template <typename T>
using Pair = std::array<T, kHalves.size()>;

using Column = VecTile<float, kQueries, 1>;
using Scores = VecTile<float, kQueries, kKeys>;
using Outputs = VecTile<float, kQueries, kHalfHead>;

struct Step {
  Value query;
  int64_t key;
};

template <bool MultiPe>
class Pipeline {
 public:
  Pipeline(Kernel& kernel, const Attention& problem)
      : problem_(problem),
        pe_offset_(MultiPe ? get_thread_idx() * kQueries : 0),
        q_(kernel.buffer<half>("Q", problem.queries, kHead), problem.queries),
        k_(kernel.buffer<half>("K", problem.keys, kHead), problem.keys),
        v_(kernel.buffer<half>("V", problem.keys, kHead), problem.keys),
        o_(kernel.buffer<float>("O", problem.queries, kHead), problem.queries),
        score_scratch_(kernel.buffer<float>("scores", kBand, kKeys) + pe_offset_ * kKeys),
        weight_scratch_(kernel.buffer<half>("weights", kBand, kKeys) + pe_offset_ * kKeys),
        product_scratch_(kernel.buffer<float>("products", kBand, kHead) + pe_offset_ * kHead) {}

  // The rounds that fill and empty the pipeline lack some stages, so only the others are a loop.
  void record() {
    const int64_t partial = kBand * tileop::divide_up(kLastLag * kKeys, problem_.keys);
    int64_t query = 0;
    for (; query < std::min(partial, problem_.queries); query += kBand) round(query);
    if (query < problem_.queries) {
      for (const Value next : range(query, problem_.queries, kBand)) round(next);
    }
    for (query = 0; query < partial; query += kBand) round(problem_.queries + query);
  }

 private:
  static constexpr int64_t kLastLag = 3;
  static constexpr int kBand = MultiPe ? kPes * kQueries : kQueries;  // the queries of a round

  using Values = std::conditional_t<MultiPe, SharedMatrixRight<half, kKeys, kHalfHead>,
                                    TileRight<half, kKeys, kHalfHead>>;

  // Starts one step, and moves the others on a stage. The CUBE spends half of this time on each of
  // its two products, and each product is followed by the work that overlaps it.
  void advance(const Step& newest) {
    const auto stage = [&](int64_t lag, void (Pipeline::*work)(const Step&)) {
      if (const auto step = before(newest, lag)) (this->*work)(*step);
    };
    stage(1, &Pipeline::multiply_keys);
    stage(2, &Pipeline::load_values);
    stage(2, &Pipeline::make_weights);
    stage(3, &Pipeline::fetch_products);
    stage(3, &Pipeline::accumulate);

    stage(2, &Pipeline::multiply_values);
    stage(0, &Pipeline::load_keys);
    stage(1, &Pipeline::fetch_scores);
    stage(1, &Pipeline::exponentiate);
  }

  void round(const Value& query) {
    for (int64_t key = 0; key < problem_.keys; key += kKeys) advance({query, key});
  }

  // The step that started `lag` steps earlier, if any did.
  [[nodiscard]] std::optional<Step> before(const Step& step, int64_t lag) const {
    const int64_t key = step.key - lag * kKeys;
    const int64_t rounds = tileop::divide_up(-std::min<int64_t>(key, 0), problem_.keys);
    const Value query = step.query - rounds * kBand;
    const auto known = query.known();
    if (known && (*known < 0 || *known >= problem_.queries)) return std::nullopt;
    return Step{query, key + rounds * problem_.keys};
  }

  // Keeping the queries would tie up a hand, or in a Shared tile compete with the keys for its
  // port.
  void load_keys(const Step& step) {
    TLOAD(queries_, q_.at(pe_offset_ + step.query, 0));
    for (const unsigned i : kHalves) TLOAD(keys_[i], k_.at(step.key + i * kHalfKeys, 0));
  }

  // The CUBE keeps each row's greatest score so far.
  void multiply_keys(const Step& step) {
    const auto transposed = fixp::keep_acc().transpose_b();
    for (const unsigned i : kHalves) {
      if (step.key == 0 && i == 0) {
        TMATMUL(cube_scores_[i], queries_, keys_[i], transposed.row_max(greatest_));
      } else {
        TMATMUL(cube_scores_[i], queries_, keys_[i], transposed.row_max(greatest_, greatest_));
      }
    }
  }

  void fetch_scores(const Step& /*step*/) {
    for (const unsigned i : kHalves) TSTORE(score_scratch_.at(0, i * kHalfKeys), cube_scores_[i]);
    TLOAD(scores_, score_scratch_);
  }

  // The online softmax: what earlier steps summed under an older peak decays by exp(old - new).
  void exponentiate(const Step& step) {
    const double scale = 1 / std::sqrt(kHead);
    Column peak;
    TMULS(peak, greatest_, scale);
    if (step.key != 0) TROWEXPANDEXPDIF(decay_, peak_, peak);
    peak_ = peak;
    TMULS(exponentials_, scores_, scale);
    TROWEXPANDEXPDIF(exponentials_, exponentials_, peak_);
  }

  void make_weights(const Step& step) {
    VecTile<half, kQueries, kKeys> narrow;
    TCVT(narrow, exponentials_);
    TSTORE(weight_scratch_, narrow);
    TLOAD(weights_, weight_scratch_);
    if (step.key == 0) return TROWSUM(sum_, exponentials_);
    Column added;
    TROWSUM(added, exponentials_);
    TFMA(sum_, sum_, decay_, added);
  }

  void load_values(const Step& step) {
    for (const unsigned i : kHalves) TLOAD(values_[i], v_.at(step.key, i * kHalfHead));
  }

  void multiply_values(const Step& step) {
    for (const unsigned i : kHalves) TMATMUL(cube_products_[i], weights_, values_[i]);
    // These copies only rename tiles, before the next step overwrites the variables.
    if (step.key != 0) delayed_decay_ = decay_;
    delayed_sum_ = sum_;
  }

  void fetch_products(const Step& /*step*/) {
    for (const unsigned i : kHalves) {
      TSTORE(product_scratch_.at(0, i * kHalfHead), cube_products_[i]);
    }
    for (const unsigned i : kHalves) TLOAD(products_[i], product_scratch_.at(0, i * kHalfHead));
  }

  void accumulate(const Step& step) {
    if (step.key == 0) {
      outputs_ = products_;
    } else {
      Outputs decays;
      TROWEXPAND(decays, delayed_decay_);
      for (const unsigned i : kHalves) TFMA(outputs_[i], outputs_[i], decays, products_[i]);
    }
    if (step.key + kKeys < problem_.keys) return;
    Column inverse_sum;
    TRECIP(inverse_sum, delayed_sum_);
    for (const unsigned i : kHalves) {
      TROWEXPANDMUL(outputs_[i], outputs_[i], inverse_sum);
      TSTORE(o_.at(pe_offset_ + step.query, i * kHalfHead), outputs_[i]);
    }
  }

  Attention problem_;
  Value pe_offset_;  // this PE's first query in a round, and its first row of each scratch buffer
  Tokens<half> q_;
  Tokens<half> k_;
  Tokens<half> v_;
  Tokens<float> o_;
  Scratch<float, kKeys> score_scratch_;
  Scratch<half, kKeys> weight_scratch_;
  Scratch<float, kHead> product_scratch_;

  // In the order in which a step makes them.
  TileLeft<half, kQueries, kHead> queries_;
  Pair<SharedMatrixRight<half, kHalfKeys, kHead>> keys_;
  Pair<TileAcc<float, kQueries, kHalfKeys>> cube_scores_;
  Column greatest_;
  Scores scores_;
  Column peak_;
  Column decay_;
  Scores exponentials_;
  TileLeft<half, kQueries, kKeys> weights_;
  Column sum_;
  Pair<Values> values_;
  Pair<TileAcc<float, kQueries, kHalfHead>> cube_products_;
  Column delayed_decay_;
  Column delayed_sum_;
  Pair<Outputs> products_;
  Pair<Outputs> outputs_;
};

}  // namespace

void attention(Kernel& kernel, const Attention& problem) {
  const bool multi_pe = kernel.target().pes > 1;
  const int band = multi_pe ? kPes * kQueries : kQueries;
  if (problem.queries <= 0 || problem.queries % band != 0 || problem.keys <= 0 ||
      problem.keys % kKeys != 0 || problem.keys > kMaxKeys) {
    throw InputError(fmt::format(
        "attention: there are {} queries and {} keys; the queries must be a multiple of {}, and "
        "the keys a multiple of {} up to {}",
        problem.queries, problem.keys, band, kKeys, kMaxKeys));
  }
  if (multi_pe) return Pipeline<true>(kernel, problem).record();
  Pipeline<false>(kernel, problem).record();
}

}  // namespace pto::kernels
