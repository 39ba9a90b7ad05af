#include <fmt/format.h>

#include "tb/sim/backends.hpp"

namespace pto::sim {

BackendKind backend_kind(const Options& options) {
  if (options.mode == Mode::kModel) return kModelAlone;
  if (options.board != nullptr) return kBoard;
  return options.mode == Mode::kRtl ? kRtlAlone : kLockstep;
}

std::unique_ptr<Backend> make_backend(const Options& options) {
  const BackendKind kind = backend_kind(options);
  const bool compares = options.mode == Mode::kLockstep;
  if (kind == kBoard) return board_backend(*options.board, compares);
  const Config& config = find_config(options.config);
  return kind == kModelAlone ? model_backend(config) : rtl_backend(config, compares);
}

Program Backend::load(elf::Image image, uint64_t memory_bytes) const {
  return sim::load(std::move(image), memory_bytes, config_.pes());
}

void Backend::check_memory(const Program& program) const { require_stacks(program, config_.pes()); }

std::string Backend::how_to_use(const Config& other) const {
  return fmt::format("run it with --config {}", other.name);
}

model::Config model_config(const Config& config) {
  return {.hand_bytes = config.hand_bytes,
          .shared_bytes = config.shared_bytes,
          .has_vector_unit = config.vector_lanes != 0,
          .scalar = {.floats = config.scalar_float != 0,
                     .atomics = config.scalar_atomics != 0,
                     .system_registers = config.system_registers != 0},
          .pes = config.pes()};
}

model::Config model_config(const Config& config, const Options& options) {
  model::Config settings = model_config(config);
  settings.notes_reads = options.check_bounds || config.pes() > 1;
  return settings;
}

std::string limit_reached(uint64_t max_cycles) {
  return fmt::format("the kernel has not halted after {} cycles; --max-cycles sets that limit",
                     max_cycles);
}

}  // namespace pto::sim
