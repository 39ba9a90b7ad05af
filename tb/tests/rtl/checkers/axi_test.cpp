// Each rule of the handshake, of AXI4 and of AXI4-Lite fires when it is broken. The bus has 8
// bytes.
#include <vector>

#include "tb/tests/rtl/checkers/bench.hpp"

namespace pto::checkers {
namespace {

constexpr uint8_t kFixed = 0;
constexpr uint8_t kIncr = 1;
constexpr uint8_t kWrap = 2;
constexpr uint8_t kExOkay = 1;

struct Burst {
  uint8_t id = 0;
  uint32_t address = 0;
  unsigned beats = 1;
  uint8_t size = 3;
  uint8_t kind = kIncr;
  uint8_t exclusive = 0;
  uint8_t cache = 0;
};

void set_addresses(Bench& b, const Burst& burst) {
  b.m_axi_arid = b.m_axi_awid = burst.id;
  b.m_axi_araddr = b.m_axi_awaddr = burst.address;
  b.m_axi_arlen = b.m_axi_awlen = static_cast<uint8_t>(burst.beats - 1);
  b.m_axi_arsize = b.m_axi_awsize = burst.size;
  b.m_axi_arburst = b.m_axi_awburst = burst.kind;
  b.m_axi_arlock = b.m_axi_awlock = burst.exclusive;
  b.m_axi_arcache = b.m_axi_awcache = burst.cache;
}

void ar(Bench& b, const Burst& burst = {}) {
  set_addresses(b, burst);
  b.pulse(b.m_axi_arvalid, b.m_axi_arready);
}

void aw(Bench& b, const Burst& burst = {}) {
  set_addresses(b, burst);
  b.pulse(b.m_axi_awvalid, b.m_axi_awready);
}

void r(Bench& b, uint8_t id, bool last) {
  b.m_axi_rid = id;
  b.m_axi_rlast = last;
  b.pulse(b.m_axi_rvalid, b.m_axi_rready);
}

void w(Bench& b, bool last, uint8_t strobe = 0) {
  b.m_axi_wstrb = strobe;
  b.m_axi_wlast = last;
  b.pulse(b.m_axi_wvalid, b.m_axi_wready);
}

void respond(Bench& b, uint8_t id = 0) {
  b.m_axi_bid = id;
  b.pulse(b.m_axi_bvalid, b.m_axi_bready);
}

// Leaves an offer waiting on every channel, each with a right to be there.
void stall_everything(Bench& b) {
  ar(b);
  aw(b);
  w(b, true);
  b.pulse(b.s_axil_arvalid, b.s_axil_arready, b.s_axil_awvalid, b.s_axil_awready, b.s_axil_wvalid,
          b.s_axil_wready);
  b.m_axi_arvalid = b.m_axi_rvalid = b.m_axi_awvalid = b.m_axi_wvalid = b.m_axi_bvalid = 1;
  b.s_axil_arvalid = b.s_axil_rvalid = b.s_axil_awvalid = b.s_axil_wvalid = b.s_axil_bvalid = 1;
  b.valid_i = 1;
  b.cycle();
  b.cycle();
}

// The pins that a test changes, one at a time.
template <typename... Pins>
void expect_each_breaks(const std::string& rule, unsigned flip, Pins... pins) {
  const auto meddle = [&](auto pin) {
    expect_breaks(rule, [&](Bench& b) {
      stall_everything(b);
      pin(b, flip);
      b.cycle();
    });
  };
  (meddle(pins), ...);
}

#define PIN(name) [](Bench& b, unsigned flip) { b.name ^= static_cast<uint8_t>(flip); }

TEST(Handshake, AnOfferMayWait) { expect_lawful(stall_everything); }

TEST(Handshake, NoChannelMayWithdrawAnOffer) {
  expect_each_breaks("ValidStays", 1, PIN(m_axi_arvalid), PIN(m_axi_rvalid), PIN(m_axi_awvalid),
                     PIN(m_axi_wvalid), PIN(m_axi_bvalid), PIN(s_axil_arvalid), PIN(s_axil_rvalid),
                     PIN(s_axil_awvalid), PIN(s_axil_wvalid), PIN(s_axil_bvalid), PIN(valid_i));
}

TEST(Handshake, NoChannelMayChangeAnOffer) {
  expect_each_breaks("PayloadStays", 2, PIN(m_axi_araddr), PIN(m_axi_arprot), PIN(m_axi_rdata),
                     PIN(m_axi_rresp), PIN(m_axi_awid), PIN(m_axi_awlen), PIN(m_axi_wdata),
                     PIN(m_axi_wstrb), PIN(m_axi_bresp), PIN(s_axil_araddr), PIN(s_axil_rdata),
                     PIN(s_axil_awaddr), PIN(s_axil_wstrb), PIN(s_axil_bresp));
}

TEST(Handshake, AWideOfferIsComparedWhenTaken) {
  expect_breaks("PayloadStays", [](Bench& b) {
    stall_everything(b);
    b.pulse(b.payload_i, b.ready_i);
  });
}

TEST(Handshake, AResetEndsEveryOffer) {
  expect_lawful([](Bench& b) {
    b.pulse(b.valid_i, b.s_axil_arvalid, b.m_axi_wvalid);
    b.reset();
  });
}

TEST(Axi, TheMasterLeavesResetSilent) {
  expect_breaks("LeavesResetSilent", [](Bench& b) {
    b.rst_ni = 0;
    b.cycle();
    b.rst_ni = 1;
    ar(b);
  });
}

TEST(Axi, BothAddressChannelsRefuseAMalformedBurst) {
  const std::vector<std::pair<std::string, Burst>> cases{
      {"BeatFitsTheBus", {.size = 4}},
      {"CacheIsDefined", {.cache = 4}},
      {"BurstIsDefined", {.kind = 3}},
      {"StaysInItsPage", {.address = 4088, .beats = 2}},
      {"FixedIsShort", {.beats = 17, .kind = kFixed}},
      {"WrapHasItsLength", {.beats = 3, .kind = kWrap}},
      {"WrapIsAligned", {.address = 4, .beats = 2, .kind = kWrap}},
      {"ExclusiveIsShort", {.beats = 32, .size = 0, .exclusive = 1}},
      {"ExclusiveIsAPowerOfTwo", {.beats = 3, .exclusive = 1}},
      {"ExclusiveIsAligned", {.address = 8, .beats = 2, .exclusive = 1}},
  };
  for (const auto& breach : cases) {
    expect_breaks(breach.first, [&](Bench& b) { ar(b, breach.second); });
    expect_breaks(breach.first, [&](Bench& b) { aw(b, breach.second); });
  }
}

TEST(Axi, ABurstMayReachEachLimit) {
  expect_lawful([](Bench& b) {
    ar(b, {.address = 2048 + 7, .beats = 256, .cache = 15});
    ar(b, {.address = 4088, .beats = 16, .kind = kFixed});
    ar(b, {.address = 4088, .beats = 16, .kind = kWrap});
    ar(b, {.address = 128, .beats = 16, .exclusive = 1});
  });
}

TEST(Axi, ReadsWithDifferentIdsMayInterleave) {
  expect_lawful([](Bench& b) {
    ar(b, {.id = 0, .beats = 2});
    ar(b, {.id = 0, .exclusive = 1});
    ar(b, {.id = 1, .beats = 2});
    for (const bool last : {false, true}) {
      r(b, 1, last);
      r(b, 0, last);
    }
    b.m_axi_rresp = kExOkay;
    r(b, 0, true);
  });
}

TEST(Axi, ReadDataAnswersAnEarlierAddress) {
  expect_breaks("ReadDataFollowsAddress", [](Bench& b) {
    ar(b, {.id = 1});
    r(b, 0, true);
  });
  expect_breaks("ReadDataFollowsAddress", [](Bench& b) {
    b.m_axi_rvalid = 1;
    ar(b);
  });
  expect_breaks("ReadDataFollowsAddress", [](Bench& b) {
    ar(b);
    b.reset();
    r(b, 0, true);
  });
}

TEST(Axi, LastMarksTheLastBeatAndNoOther) {
  for (const unsigned beats : {1U, 2U}) {
    expect_breaks("ReadEndsAtItsLength", [&](Bench& b) {
      ar(b, {.beats = beats});
      r(b, 0, beats != 1);
    });
    expect_breaks("WriteEndsAtItsLength", [&](Bench& b) {
      w(b, beats != 1);
      aw(b, {.beats = beats});
    });
  }
}

TEST(Axi, OnlyAnExclusiveAccessIsAnsweredAsOne) {
  expect_breaks("ReadIsExclusiveIfAsked", [](Bench& b) {
    ar(b);
    b.m_axi_rresp = kExOkay;
    r(b, 0, true);
  });
  expect_breaks("WriteIsExclusiveIfAsked", [](Bench& b) {
    aw(b);
    w(b, true);
    b.m_axi_bresp = kExOkay;
    respond(b);
  });
}

TEST(Axi, WriteDataMayComeBeforeItsAddress) {
  expect_lawful([](Bench& b) {
    for (const bool last : {false, true, true}) w(b, last);
    aw(b, {.id = 0, .beats = 2});
    aw(b, {.id = 1});
    respond(b, 1);
    respond(b, 0);
  });
}

TEST(Axi, AResponseAnswersAWholeWrite) {
  const std::vector<Script> too_little{
      [](Bench& b) { aw(b); },
      [](Bench& b) { w(b, true); },
      [](Bench& b) { aw(b, {.beats = 2}), w(b, false); },
      [](Bench& b) { aw(b, {.id = 1}), w(b, true); },
      [](Bench& b) { aw(b), w(b, true), respond(b); },
  };
  for (const Script& write : too_little) {
    expect_breaks("ResponseFollowsWrite", [&](Bench& b) { write(b), respond(b); });
  }
}

TEST(Axi, StrobesKeepToTheLanesOfEachBeat) {
  const std::vector<std::pair<Burst, std::vector<uint8_t>>> cases{
      {{.address = 3, .beats = 2}, {0xf8, 0xff}},
      {{.address = 5, .beats = 3, .size = 1}, {0x20, 0xc0, 0x03}},
      {{.address = 5, .beats = 2, .size = 2, .kind = kFixed}, {0xe0, 0xe0}},
      {{.address = 6, .beats = 2, .size = 1, .kind = kWrap}, {0xc0, 0x30}},
  };
  for (const auto& write : cases) {
    const std::vector<uint8_t>& lanes = write.second;
    const auto send = [&](size_t odd_beat, unsigned extra) -> Script {
      return [&, odd_beat, extra](Bench& b) {
        aw(b, write.first);
        for (size_t i = 0; i < lanes.size(); ++i) {
          w(b, i + 1 == lanes.size(), static_cast<uint8_t>(lanes[i] | (i == odd_beat ? extra : 0)));
        }
      };
    };
    expect_lawful(send(0, 0));
    for (size_t beat = 0; beat < lanes.size(); ++beat) {
      for (unsigned lane = 1; lane <= 0x80; lane <<= 1) {
        if ((lanes[beat] & lane) == 0) expect_breaks("StrobesStayInTheBeat", send(beat, lane));
      }
    }
  }
}

TEST(AxiLite, AnAnswerFollowsItsWholeRequest) {
  expect_breaks("ReadDataFollowsAddress",
                [](Bench& b) { b.pulse(b.s_axil_arvalid, b.s_axil_arready, b.s_axil_rvalid); });
  expect_breaks("ResponseFollowsAddress", [](Bench& b) {
    b.pulse(b.s_axil_wvalid, b.s_axil_wready);
    b.pulse(b.s_axil_bvalid);
  });
  expect_breaks("ResponseFollowsData", [](Bench& b) {
    b.pulse(b.s_axil_awvalid, b.s_axil_awready);
    b.pulse(b.s_axil_bvalid);
  });
}

TEST(AxiLite, NoAccessIsExclusive) {
  expect_breaks("ReadIsNotExclusive", [](Bench& b) {
    b.s_axil_rresp = kExOkay;
    stall_everything(b);
  });
  expect_breaks("WriteIsNotExclusive", [](Bench& b) {
    b.s_axil_bresp = kExOkay;
    stall_everything(b);
  });
}

}  // namespace
}  // namespace pto::checkers
