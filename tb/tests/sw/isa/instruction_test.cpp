// The instruction encoder and decoder of sw/isa.

#include "sw/isa/instruction.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <vector>

namespace pto::isa {
namespace {

std::optional<uint64_t> word_of(Form form, const std::vector<FieldValue>& values) {
  const auto instruction = encode(form, values);
  return instruction ? std::optional(instruction->word) : std::nullopt;
}

TEST(Decode, JoinsTheFieldsPiecesAndExtendsItsSign) {
  // sdi a0, [sp, -8]
  const Instruction store = decode(0xfe113fd9).value();
  EXPECT_EQ(store.form, Form::kSDI);
  EXPECT_EQ(store[Field::kThird], 2);
  EXPECT_EQ(store[Field::kLeft], 1);
  EXPECT_EQ(store[Field::kImm], -1);
  EXPECT_FALSE(store.has(Field::kDst));
}

TEST(Decode, GivesImpliedOperandsAndDropsTheFollowingBytes) {
  const Instruction shift = decode(0xffff'ffff'ffff'10ec).value();
  EXPECT_EQ(shift.form, Form::kC_SLLI);
  EXPECT_EQ(shift.word, 0x10ec);
  EXPECT_EQ(shift[Field::kLeft], 24);
  EXPECT_EQ(shift[Field::kDst], 31);
  EXPECT_EQ(shift[Field::kImm], 3);
}

TEST(Decode, FusesADirectStartWithTheSetretAfterIt) {
  EXPECT_EQ(announced_bytes(0x0042), 2);
  EXPECT_EQ(decode(0x0000'0042).value().form, Form::kC_BSTART_DIRECT);
  EXPECT_EQ(decode(0x5056'0042).value().form, Form::kBSTART_CALL);
  EXPECT_EQ(decode(0x5056'0042).value().bytes, 4);
}

TEST(Decode, FindsWhatASearchOfAllFormsFinds) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    // Close to some form, so that most words match one, and some only just fail to.
    const Encoding& near = encoding(rows<Form>()[random() % rows<Form>().size()].id);
    const uint64_t word = (near.match | (random() & ~near.mask)) ^ uint64_t { 1 } << random() % 64;
    std::optional<Form> best;
    for (const FormInfo& row : rows<Form>()) {
      const Encoding& each = encoding(row.id);
      if ((word & each.mask) != each.match) continue;
      if (!best || std::popcount(each.mask) > std::popcount(encoding(*best).mask)) best = row.id;
    }
    const auto found = decode(word);
    ASSERT_EQ(found ? std::optional(found->form) : std::nullopt, best) << std::hex << word;
  }
}

TEST(Encode, TakesAFieldsWholeRangeAndNoMore) {
  EXPECT_EQ(word_of(Form::kANDI, {{Field::kImm, -2048}}), 0x80002015);
  EXPECT_EQ(word_of(Form::kANDI, {{Field::kImm, 2047}}), 0x7ff02015);
  EXPECT_EQ(word_of(Form::kANDI, {{Field::kImm, -2049}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kANDI, {{Field::kImm, 2048}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kADDI, {{Field::kImm, -1}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kHL_LIU, {{Field::kImm, 0xffffffff}}), 0xfffff01dfffe);
}

TEST(Encode, RefusesReservedValuesAndForeignFields) {
  EXPECT_EQ(word_of(Form::kC_B_DIMI, {{Field::kDim, 3}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kB_IOT_D, {{Field::kMask, 1}}), std::nullopt);  // its size is left zero
  EXPECT_EQ(word_of(Form::kBSTOP, {{Field::kImm, 0}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kC_ADD, {{Field::kDst, 2}}), std::nullopt);
  EXPECT_EQ(word_of(Form::kC_ADD, {{Field::kDst, 31}}), 0x0008);
}

}  // namespace
}  // namespace pto::isa
