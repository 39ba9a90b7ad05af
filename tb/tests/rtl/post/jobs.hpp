// Post-processing jobs: their description, the model's result for one, and a seeded generator.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "sw/model/postprocess.hpp"

namespace pto::post {

struct Job {
  model::PostMode mode;
  isa::Layout layout = isa::Layout::kCUBE_M16;
  unsigned m = 1;
  unsigned n = 1;
  std::vector<uint32_t> sums;   // m x n
  std::vector<uint32_t> bias;   // n, or none
  std::vector<uint64_t> quant;  // n, all the same unless the mode is per column
  std::vector<uint64_t> slope;
  bool row_max = false;
  std::vector<uint32_t> seeds;  // RowMax's m initial values, or none
  unsigned seeds_pitch_log2 = 0;
  isa::GroupSize group_size = isa::GroupSize::kNone;
  bool max_abs = false;

  [[nodiscard]] unsigned cell_rows() const { return layout == isa::Layout::kCUBE_M16 ? 16 : 32; }
  [[nodiscard]] unsigned cell_columns() const;
  [[nodiscard]] unsigned widest() const;  // the N at which D takes 8 KiB
  [[nodiscard]] unsigned groups() const;
  [[nodiscard]] std::string describe() const;
};

struct Outcome {
  std::vector<uint32_t> d;  // m x n
  std::vector<uint32_t> row_max;
  std::vector<uint32_t> group_max;  // m x groups
  numeric::Flags flags = 0;
};

Outcome modelled(const Job& job);

// The first difference in words, or nothing if there is none.
std::string difference(const Job& job, const Outcome& found, const Outcome& expected);

// Values are weighted to ties, the ends of each format's range, subnormals and special values.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  unsigned below(unsigned limit) { return bits() % limit; }
  bool chance(unsigned percent) { return below(100) < percent; }

  // Any rounding and saturation; any type of sum that the mode allows.
  model::PostMode mode(isa::Prequant prequant, isa::Relu relu);

  // Fills in the sums and parameters. The mode and shape must be set.
  void fill(Job& job);
  void add_bias(Job& job);
  void add_seeds(Job& job);

  // Gives a filled job a bias, seeds and both kinds of maximum.
  void add_every_option(Job& job, isa::GroupSize group_size);

  // All the rows of the layout; with no N, as wide as D can be.
  Job full_job(isa::Prequant prequant, isa::Relu relu, isa::Layout layout, unsigned n = 0);

  // Any mode, shape and options, of up to that many columns.
  Job any_job(unsigned columns);

 private:
  uint32_t bits() { return static_cast<uint32_t>(random_()); }
  int between(int least, int most);
  uint32_t pattern(unsigned width);
  uint32_t fp32(int exponent);
  uint32_t sum(const model::PostMode& mode, int scale_exponent);
  uint64_t fp19(const model::PostMode& mode);
  uint64_t quant_word(const model::PostMode& mode);

  std::mt19937 random_;
};

}  // namespace pto::post
