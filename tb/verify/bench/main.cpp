// The benchmark of the core and the simulator, which `make bench` runs.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "sw/base/exit_status.hpp"
#include "sw/base/file.hpp"
#include "sw/base/file_plan.hpp"
#include "tb/verify/bench/figures.hpp"

namespace {

using pto::bench::Figure;

std::string quantity(std::optional<double> value, const std::string& unit) {
  if (!value) return "-";
  return unit == "MB" ? fmt::format("{:.0f} MB", *value) : fmt::format("{:.2f}{}", *value, unit);
}

// Prints a table, and returns it for the JSON file.
nlohmann::json report(const std::string& title, const std::vector<Figure>& figures) {
  constexpr std::string_view kRow = "{:<51} {:>8} {:>8} {:>10} {:<6} {}\n";
  fmt::print(kRow, title, "measured", "ideal", "target", "", "from");
  nlohmann::json rows = nlohmann::json::array();
  for (const Figure& figure : figures) {
    fmt::print(kRow, figure.name, quantity(figure.value, figure.unit),
               quantity(figure.ideal, figure.unit),
               (figure.lower_is_better ? "<= " : ">= ") + quantity(figure.target, figure.unit),
               figure.met() ? "" : "MISSED", figure.basis);
    rows.push_back({{"name", figure.name},
                    {"unit", figure.unit},
                    {"value", figure.value},
                    {"ideal", figure.ideal ? nlohmann::json(*figure.ideal) : nullptr},
                    {"target", figure.target},
                    {"met", figure.met()},
                    {"basis", figure.basis}});
  }
  fmt::print("\n");
  (void)std::fflush(stdout);
  return rows;
}

int run(int argc, char** argv) {
  std::string config_name = "default";
  std::string only;
  std::string json_path;
  std::string plot_path;
  CLI::App app("Measures the core's utilisation and the simulator's speed");
  app.add_option("--config", config_name, "The configuration whose utilisation is measured");
  app.add_option("--only", only, "One table alone")
      ->check(CLI::IsMember({"utilisation", "simulation"}));
  app.add_option("--json", json_path, "Write the tables to this file too");
  app.add_option("--plot", plot_path, "Draw utilisation against size in this SVG file");
  CLI11_PARSE(app, argc, argv);
  pto::FilePlan{.outputs = {{json_path}, {plot_path}}}.check();

  const pto::sim::Config& config = pto::sim::built_config(config_name);
  nlohmann::json tables{{"config", config_name}};
  if (only != "simulation") {
    tables["utilisation"] =
        report(fmt::format("Utilisation: {}, {} lanes", config_name, config.lanes()),
               pto::bench::utilisation_table(config));
  }
  if (only != "utilisation") {
    tables["simulation"] =
        report("Simulation: default, one thread", pto::bench::simulation_table());
  }
  if (!json_path.empty()) pto::write_file(json_path, tables.dump(2) + "\n");
  if (!plot_path.empty()) pto::write_file(plot_path, pto::bench::utilisation_plot(config));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return pto::exit_status_of([&] { return run(argc, argv); });
}
