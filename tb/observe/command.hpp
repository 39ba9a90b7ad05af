// The command line that repeats a run with a waveform.
#pragma once

#include <span>
#include <string>

#include "tb/sim/run.hpp"

namespace pto::observe {

// One word of a POSIX shell.
std::string shell_word(std::string_view text);

// `words` are those of the first run, from the program's name on. The command keeps all that
// decides what happens, and records `window` in the first run's --wave file, or else in pto.fst.
std::string repeat_with_wave(std::span<const std::string> words, sim::Window window);

}  // namespace pto::observe
