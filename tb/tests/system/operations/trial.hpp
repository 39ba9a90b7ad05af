// A kernel of a few operations, whose tiles come from the host's vectors and go back to them.
#pragma once

#include "sw/isa/types.hpp"
#include "tb/tests/sw/tileop/run.hpp"

namespace pto::test {

class Trial {
 public:
  template <int Rows, int Columns, typename T>
  VecTile<T, Rows, Columns> in(const std::vector<T>& elements) {
    VecTile<T, Rows, Columns> tile;
    TLOAD(tile, global_tensor<T, RowMajor<Rows, Columns>>(data(elements)));
    return tile;
  }

  template <typename T>
  T* data(const std::vector<T>& elements, const std::string& name = "") {
    return kernel_.data<T>(name.empty() ? "in" + std::to_string(inputs_++) : name, elements);
  }

  // A run-time argument, which the API cannot check while recording.
  Value hidden(int64_t number) {
    return kernel_.argument("in" + std::to_string(inputs_++), number);
  }

  template <typename Tile>
  void out(const Tile& tile, const char* name = "out") {
    using T = typename Tile::DType;
    TSTORE(global_tensor<T, RowMajor<Tile::Rows, Tile::Cols>>(
               kernel_.buffer<T>(name, Tile::Rows, Tile::Cols)),
           tile);
  }

  const sim::Outcome& run() {
    program_ = loaded(kernel_);
    return outcome_ = program_->run(with_vector_unit());
  }

  template <typename T>
  std::vector<T> read(const char* name = "out") {
    return program_.value().read<T>(name);
  }

  // Stores the tile, runs the kernel, and gives the elements as T.
  template <typename T>
  std::vector<T> result(const auto& tile) {
    out(tile);
    EXPECT_TRUE(ok(run()));
    return read<T>();
  }

  [[nodiscard]] unsigned flags() const { return outcome_.flags; }

 private:
  pto::Kernel kernel_;
  int inputs_ = 0;
  std::optional<Kernel> program_;
  sim::Outcome outcome_;
};

// For what the API refuses to write. The bundle has one element, and t#1 is a 1x1 tile of `from`
// with as many physical rows as its destination.
inline sim::Outcome run_typed(const std::string& op, isa::DataType from, isa::DataType to) {
  const auto size = [](isa::DataType type) {
    return isa::size_text(isa::kCellBytes * isa::element_bits(type) / 4);
  };
  const unsigned sources = info(isa::from_name<isa::TileOp>(op).value()).sources;
  const std::string type(name(from));
  Kernel kernel("_start: BSTART.TLOAD " + type + "\nB.IOT mask=1111, last, ->t<" + size(from) +
                ">\nBSTART." + (sources == 2 ? "SFU " : "VEC ") + op + ", " + type +
                "\nB.DATR NORM.normal, " + std::string(name(to)) +
                ", Null\nC.B.DIMI 1, ->lb0\nB.IOT " + (sources == 2 ? "t#1, t#1" : "t#1") +
                ", mask=1111, last, ->u<" + size(to) + ">\nBSTART.SYS FALL\nebreak 0");
  return kernel.run(with_vector_unit());
}

}  // namespace pto::test
