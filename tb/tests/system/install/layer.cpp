// The guide's use of a shipped kernel, which install_test compiles against an installed tree.
#include "sw/kernels/examples/softmax.hpp"

namespace {

void layer(pto::Kernel& kernel) {
  pto::kernels::softmax<100>(kernel.buffer<float>("Y", 64, 100), kernel.buffer<float>("X", 64, 100),
                             kernel.argument("rows", 64));
}

}  // namespace

int main(int argc, char** argv) { return pto::build_kernel(argc, argv, layer); }
