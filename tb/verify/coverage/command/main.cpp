// Prints every bin of functional coverage, for scripts/coverage.

#include <cstdio>

#include "tb/verify/coverage/bins.hpp"

int main() {
  for (const pto::coverage::Bin& bin : pto::coverage::legal_bins()) {
    std::printf("legal\t%s\n", bin.c_str());
  }
}
