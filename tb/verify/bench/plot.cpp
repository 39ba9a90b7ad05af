#include <fmt/format.h>

#include <cmath>

#include "tb/verify/bench/figures.hpp"

namespace pto::bench {
namespace {

constexpr int kSmallest = 16;
constexpr int kLargest = 512;
constexpr double kLeft = 55;
constexpr double kRight = 615;
constexpr double kTop = 40;
constexpr double kBottom = 290;

double x_of(int size) {
  return kLeft + (kRight - kLeft) * std::log2(1.0 * size / kSmallest) /
                     std::log2(1.0 * kLargest / kSmallest);
}

double y_of(double percent) { return kBottom - (kBottom - kTop) * percent / 100; }

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     text);
}

}  // namespace

std::string utilisation_plot(const sim::Config& config) {
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='340' font-family='sans-serif' "
      "font-size='13'>\n<rect width='640' height='340' fill='white'/>\n";
  svg += label(kLeft, 22, "start",
               fmt::format("Utilisation of {} lanes on square FP16 matmuls; the ideal is dashed",
                           config.lanes()));
  for (int percent = 0; percent <= 100; percent += 20) {
    svg += fmt::format("<path d='M{} {}H{}' stroke='#ddd'/>\n", kLeft, y_of(percent), kRight);
    svg += label(kLeft - 8, y_of(percent) + 4, "end", fmt::format("{}%", percent));
  }
  for (int size = kSmallest; size <= kLargest; size *= 2) {
    svg += label(x_of(size), kBottom + 18, "middle", std::to_string(size));
  }
  svg += label((kLeft + kRight) / 2, kBottom + 38, "middle", "M = N = K");

  std::string measured;
  std::string ideal;
  std::string dots;
  for (const int size : {16, 24, 32, 40, 48, 64, 80, 96, 100, 128, 150, 192, 200, 256, 300, 512}) {
    const Figure figure = utilisation(config, {.m = size, .n = size, .k = size});
    measured += fmt::format("{:.1f},{:.1f} ", x_of(size), y_of(figure.value));
    ideal += fmt::format("{:.1f},{:.1f} ", x_of(size), y_of(figure.ideal.value_or(0)));
    dots +=
        fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3'><title>{}: {:.1f}%</title></circle>\n",
                    x_of(size), y_of(figure.value), size, figure.value);
  }
  return svg + fmt::format(
                   "<polyline points='{}' fill='none' stroke='#888' stroke-dasharray='5 4'/>\n"
                   "<polyline points='{}' fill='none' stroke='#1f5fa8' stroke-width='2'/>\n"
                   "<g fill='#1f5fa8'>\n{}</g>\n</svg>\n",
                   ideal, measured, dots);
}

}  // namespace pto::bench
