#include "tb/verify/sweep/cases.hpp"

namespace pto::sweep {
namespace {

constexpr auto kOffsets = kBlock<int32_t>;

double offsets(int row, int column) { return 4 * (16 * row + 15 - column); }

template <auto Made, int R, int C>
void add_cube(List& list, const std::string& layout) {
  PTO_NAMED_CASE("TLOAD_CUBE " + layout, cube_shape(R, C), TLOAD_CUBE, Made,
                 c.template input<__half>(R, C));
  list.add("TSTORE_CUBE " + layout, cube_shape(R, C),
           [](auto& c) { TSTORE_CUBE(c.template output<__half>(R, C), c.in(Made)); });
}

void add_local(List& list) {
  PTO_CASE(TLOAD, kReal, c.template input<float>(9, 13));
  PTO_NAMED_CASE("TLOAD wide", shape(3, 300, 512), TLOAD, (Shape<uint8_t, 3, 300>{}),
                 c.template input<uint8_t>(3, 300));
  list.add("TSTORE", shape(),
           [](auto& c) { TSTORE(c.template output<float>(9, 13), c.in(kReal)); });
  add_cube<Shape<__half, 9, 20, BLayout::CubeM16>{}, 9, 20>(list, "M16");
  add_cube<Shape<__half, 19, 20, BLayout::CubeM32>{}, 19, 20>(list, "M32");
  add_cube<Shape<__half, 33, 20, BLayout::CubeN8>{}, 33, 20>(list, "N8");
  list.add("TLOAD2", shape(), [](auto& c) {
    std::array d{c.tile(kReal), c.tile(kReal)};
    TLOAD2(d[1], d[0], c.template input<float>(16, 13));
    for (const auto& tile : d) c.out(tile);
  });
  list.add("TLOAD4", shape(), [](auto& c) {
    std::array d{c.tile(kReal), c.tile(kReal), c.tile(kReal), c.tile(kReal)};
    TLOAD4(d[3], d[2], d[1], d[0], c.template input<float>(32, 13));
    for (const auto& tile : d) c.out(tile);
  });
  list.add("TSTORE2", shape(), [](auto& c) {
    const std::array s{c.in(kReal), c.in(kReal, offsets)};
    TSTORE2(c.template output<float>(16, 13), s[1], s[0]);
  });
  PTO_CASE(TMOV, kReal, c.in(kReal));
  PTO_CASE_WITH({}, GMOV, kReal, 0, c.in(kReal));
  list.add("TPREFETCH", shape(), [](auto& c) {
    TPREFETCH(c.template input<float>(9, 13), c.columns(kColumns), c.rows(kRows));
  });
}

void add_shared_transfers(List& list) {
  list.add("TLOAD Shared", shape(), [](auto& c) {
    auto d = c.shared(kReal);
    TLOAD(d, c.template input<float>(9, 13));
    c.out(d);
  });
  list.add("TSTORE Shared", shape(), [](auto& c) {
    auto s = c.shared(kReal);
    c.fill(s);
    TSTORE(c.template output<float>(9, 13), s);
  });
  list.add("TSTORE_PART", shape(), [](auto& c) {
    auto s = c.shared(kReal);
    c.fill(s);
    TSTORE_PART<0b0101>(c.template output<float>(9, 13), s);
  });
  list.add("TMOV_L2S_INSERT", {}, [](auto& c) { c.out(TMOV_L2S_INSERT(c.in(kReal))); });
  list.add("TMOV_L2S_PUBLISH", {}, [](auto& c) { c.out(TMOV_L2S_PUBLISH(c.in(kReal))); });
  list.add("TMOV_S2L_BROADCAST", shape(), [](auto& c) {
    auto s = c.shared(kReal);
    auto d = c.tile(kReal);
    c.fill(s);
    TMOV_S2L_BROADCAST(d, s);
    c.out(d);
  });
  list.add("TMOV_S2L_EXTRACT", shape(), [](auto& c) {
    auto s = c.shared(kReal);
    auto d = c.tile(kReal);
    c.fill(s);
    TMOV_S2L_EXTRACT(d, s);
    c.out(d);
  });
}

void add_indexed(List& list) {
  PTO_CASE(MGATHER, kReal, c.template input<float>(8, 16), c.in(kOffsets, offsets));
  PTO_CASE(MGATHER_MASK, kReal, c.template input<float>(8, 16), c.in(kOffsets, offsets),
           c.mask(kReal));
  PTO_CASE(MGATHER_CAS, kOffsets, c.template input<int32_t>(8, 16), c.in(kOffsets, offsets),
           c.in(kOffsets), c.in(kOffsets));
  list.add("MSCATTER", shape(), [](auto& c) {
    MSCATTER(c.template output<float>(8, 16), c.in(kReal), c.in(kOffsets, offsets));
  });
  list.add("MSCATTER_MASK", shape(), [](auto& c) {
    MSCATTER_MASK(c.template output<float>(8, 16), c.in(kReal), c.in(kOffsets, offsets),
                  c.mask(kReal));
  });
}

}  // namespace

void add_transfers(List& list) {
  add_local(list);
  add_shared_transfers(list);
  add_indexed(list);
}

}  // namespace pto::sweep
