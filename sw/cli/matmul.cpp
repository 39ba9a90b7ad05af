#include "sw/cli/matmul.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "sw/base/error.hpp"
#include "sw/cli/bindings.hpp"
#include "sw/cli/matrix_file.hpp"
#include "sw/cli/run.hpp"
#include "sw/kernels/matmul.hpp"
#include "sw/tileop/api/fixp.hpp"
#include "tb/harness/harness.hpp"

namespace pto::cli {
namespace {

using isa::DataType;
using isa::SourceKind;
using kernels::Matmul;

template <isa::TableId Id, typename Allowed>
std::optional<Id> choose(const char* flag, const std::string& text, Allowed allowed) {
  if (text.empty()) return std::nullopt;
  if (const auto id = isa::from_name<Id>(text); id && allowed(info(*id))) return id;
  std::string names;
  for (const auto& row : isa::rows<Id>()) {
    if (allowed(row)) names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  }
  throw InputError(fmt::format("{}: '{}' is not one of {}", flag, text, names));
}

constexpr auto kAnyRow = [](const auto& /*row*/) { return true; };

// Names the option in an error that has no place of its own.
template <typename Make>
auto for_option(const char* flag, Make make) {
  try {
    return make();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

std::optional<double> as_number(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

// The problem that the arguments describe, and the contents of the kernel's symbols.
class Request {
 public:
  explicit Request(const MatmulArguments& arguments) : arguments_(arguments) {
    read_inputs();
    read_scale("A", arguments.a_scale, "--a-scale", problem.a, problem.m, blocks());
    read_scale("B", arguments.b_scale, "--b-scale", problem.b, blocks(), problem.n);
    read_initial();
    choose_conversion();
    choose_activation();
  }

  Matmul problem;
  std::map<std::string, std::string> symbols;
  npy::Shape shape;  // of D

 private:
  [[nodiscard]] int64_t blocks() const { return tileop::divide_up(problem.k, tileop::kScaleBlock); }

  MatrixFile read_input(const std::string& path, const char* flag, const std::string& type) const {
    const auto input = [](const isa::DataTypeInfo& row) { return row.matrix; };
    const auto common = choose<DataType>("--type", arguments_.type, input);
    const auto own = choose<DataType>(flag, type, input);
    MatrixFile file(path, own ? own : common);
    if (!info(file.type).matrix) {
      throw InputError(fmt::format(
          "{}: it is {}, which the CUBE does not multiply; --type converts it", path, file.form));
    }
    return file;
  }

  void read_inputs() {
    MatrixFile a = read_input(arguments_.a, "--a-type", arguments_.a_type);
    MatrixFile b = read_input(arguments_.b, "--b-type", arguments_.b_type);
    if (info(a.type).kind != info(b.type).kind) {
      throw InputError(
          fmt::format("{} is {} and {} is {}; they must be both floating, both signed "
                      "or both unsigned",
                      a.name, name(a.type), b.name, name(b.type)));
    }
    const bool a_matrix = a.header.shape.size() == 2;
    const bool b_matrix = b.header.shape.size() == 2;
    const uint64_t per_item = tileop::element_bits(b.type) < 8 ? 2 : 1;
    const uint64_t columns = b_matrix ? b.exact_columns.value_or(b.header.shape[1] * per_item) : 1;
    problem.m = a_matrix ? static_cast<int64_t>(a.header.shape[0]) : 1;
    problem.k = static_cast<int64_t>(b.header.shape[0]);
    problem.n = static_cast<int64_t>(arguments_.columns != 0 ? arguments_.columns : columns);
    problem.a = a.type;
    problem.b = b.type;
    problem.mx = !arguments_.a_scale.empty() || !arguments_.b_scale.empty();
    problem.run_time_m = arguments_.run_time_m;
    a.require_shape(problem.m, problem.k, fmt::format("as {} has {} rows, A", b.name, problem.k));
    b.require_shape(problem.k, problem.n, "with --columns, B");
    if (a_matrix) shape.push_back(static_cast<uint64_t>(problem.m));
    if (b_matrix) shape.push_back(static_cast<uint64_t>(problem.n));
    symbols["A"] = std::move(a.bytes);
    symbols["B"] = std::move(b.bytes);
  }

  void read(const std::string& symbol, const std::string& path, DataType type, int64_t rows,
            int64_t columns, const std::string& role) {
    MatrixFile file(path, type);
    file.require_shape(rows, columns, role);
    symbols[symbol] = std::move(file.bytes);
  }

  void read_scale(const std::string& input, const std::string& path, const char* flag,
                  DataType type, int64_t rows, int64_t columns) {
    if (problem.mx && !info(type).mx) {
      throw InputError(
          fmt::format("{} is {}; with scales, inputs are FP16, BF16, E4M3, E5M2, "
                      "E2M1X2 or E1M2X2",
                      input, name(type)));
    }
    if (path.empty() == problem.scales(type)) {
      throw InputError(fmt::format("{}: {} is {}, which {}", flag, input, name(type),
                                   path.empty() ? "needs a scale too" : "takes no scale"));
    }
    if (!path.empty())
      read(input + "_scale", path, DataType::kE8M0, rows, columns, input + "'s scale");
  }

  void read_initial() {
    if (!arguments_.bias.empty() && !arguments_.accumulator.empty()) {
      throw InputError("--bias and --accumulator are both the initial C; give one of them");
    }
    if (!arguments_.bias.empty()) {
      problem.initial = Matmul::Initial::kBias;
      read("C", arguments_.bias, problem.sum_type(), 1, problem.n, "the bias");
    } else if (!arguments_.accumulator.empty()) {
      problem.initial = Matmul::Initial::kAccumulator;
      read("C", arguments_.accumulator, problem.sum_type(), problem.m, problem.n,
           "the accumulator");
    }
  }

  // A number gives one parameter, which is returned. A file gives the symbol one for each column.
  template <typename Encode>
  uint64_t parameters(const char* flag, const std::string& text, const char* symbol,
                      Encode encode) {
    if (const auto number = as_number(text))
      return for_option(flag, [&] { return encode(*number); });
    const MatrixFile file(text, DataType::kFP64);
    file.require_shape(1, problem.n, flag);
    for (const double number : file.numbers()) {
      const uint64_t word = for_option(flag, [&] { return encode(number); });
      symbols[symbol].append(reinterpret_cast<const char*>(&word), sizeof(word));
    }
    return 0;
  }

  // The mode between two types, with the least that will do for a parameter.
  static const isa::PrequantInfo* find_mode(DataType from, DataType to, SourceKind least) {
    const isa::PrequantInfo* found = nullptr;
    for (const auto& mode : isa::rows<isa::Prequant>()) {
      const bool keeps = mode.id == isa::Prequant::kNone && from == to;
      if (!keeps && (mode.from != from || mode.to != to || mode.shift)) continue;
      if (mode.source >= least && (found == nullptr || mode.source < found->source)) found = &mode;
    }
    return found;
  }

  void choose_conversion() {
    const DataType sum = problem.sum_type();
    const auto reachable = [sum](const isa::DataTypeInfo& row) {
      return find_mode(sum, row.id, SourceKind::kNone) != nullptr;
    };
    const DataType to =
        choose<DataType>("--output-type", arguments_.output_type, reachable).value_or(sum);
    const std::string& scale = arguments_.scale;
    const SourceKind least = scale.empty() && arguments_.offset == 0 ? SourceKind::kNone
                             : scale.empty() || as_number(scale)     ? SourceKind::kScalar
                                                                     : SourceKind::kVector;
    const isa::PrequantInfo* mode = find_mode(sum, to, least);
    if (mode == nullptr) {
      throw InputError(fmt::format("--scale and --offset: {} output takes neither", name(to)));
    }
    problem.prequant = mode->id;
    if (mode->source != SourceKind::kNone) {
      const auto descriptor = [&](double number) {
        return fixp::descriptor(static_cast<FixpPreQuantMode>(mode->id), number, arguments_.offset,
                                Site{});
      };
      problem.quant =
          parameters("--scale and --offset", scale.empty() ? "1" : scale, "quant", descriptor);
    }

    const bool converts = mode->id != isa::Prequant::kNone;
    const auto rounding = choose<isa::Rounding>("--rounding", arguments_.rounding, kAnyRow);
    if (!converts && (rounding || arguments_.saturate)) {
      throw InputError("--rounding and --saturate need an --output-type or a --scale");
    }
    if (mode->rounding == isa::Rounding::kRNONE) {
      problem.rounding = rounding.value_or(isa::Rounding::kRNONE);
    } else if (rounding && rounding != mode->rounding) {
      throw InputError(fmt::format("--rounding: {} to {} is always {}", name(sum), name(to),
                                   name(mode->rounding)));
    }
    problem.saturate =
        arguments_.saturate || (converts && info(to).kind != isa::NumberKind::kFloat);
  }

  void choose_activation() {
    const auto relu = choose<isa::Relu>("--activation", arguments_.activation, kAnyRow);
    problem.relu = relu.value_or(isa::Relu::kNone);
    const SourceKind given = arguments_.slope.empty()      ? SourceKind::kNone
                             : as_number(arguments_.slope) ? SourceKind::kScalar
                                                           : SourceKind::kVector;
    if (given != info(problem.relu).source) {
      throw InputError(
          "--slope: lrelu needs a number, prelu a file, and other activations nothing");
    }
    if (given == SourceKind::kNone) return;
    const auto fp19 = [](double number) { return uint64_t{fixp::fp19(number, Site{})}; };
    problem.slope = static_cast<uint32_t>(parameters("--slope", arguments_.slope, "slope", fp19));
  }

  const MatmulArguments& arguments_;
};

}  // namespace

int matmul_command(const MatmulArguments& arguments, sim::Options options) {
  for (const std::string& path : {arguments.output, arguments.emit}) {
    if (!path.empty()) require_writable(path);
  }
  Request request(arguments);
  const Matmul& problem = request.problem;
  Kernel kernel(sim::target_of(options.config));
  kernels::matmul(kernel, problem);
  if (!arguments.emit.empty()) kernel.write(arguments.emit);

  sim::Program program = load_for(options, elf::load(kernel.elf(), "the kernel"));
  for (const auto& [symbol, bytes] : std::exchange(request.symbols, {})) {
    std::ranges::copy(bytes, program.symbol(symbol).begin());
  }
  // A large product is not a hang: allow for every lane of a block having one output between them.
  if (options.max_cycles == sim::kDefaultMaxCycles) {
    options.max_cycles += static_cast<uint64_t>((problem.m + 32) * (problem.n + 32) * problem.k);
  }
  const DataType type = problem.output_type();
  // Each 4-bit element of a single column has a byte to itself.
  if (tileop::element_bits(type) < 8 && problem.n == 1 && request.shape.size() < 2)
    request.shape.push_back(1);
  std::vector<Output> outputs;
  if (!arguments.output.empty()) {
    outputs.push_back({arguments.output, program.symbol("D"), npy::header_of(type, request.shape)});
  }
  return run_program(program, outputs, options, arguments.json,
                     expect_matrix(arguments.expect, program, "D", type, request.shape));
}

}  // namespace pto::cli
