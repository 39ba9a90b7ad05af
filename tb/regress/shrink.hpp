// Minimises a failing random program by delta debugging.
#pragma once

#include "tb/regress/trial.hpp"

namespace pto::regress {

// Takes out pieces of the program, and disturbances from the options, as long as the run still ends
// as `failure` does. It stops when nothing more can go, or after a few thousand attempts.
Trial shrink(Trial trial, const sim::Outcome& failure);

}  // namespace pto::regress
