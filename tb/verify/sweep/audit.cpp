#include "tb/verify/sweep/audit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sw/asm/disassemble.hpp"
#include "sw/asm/registers.hpp"
#include "sw/elf/bytes.hpp"

namespace pto::sweep {
namespace {

using as::kPushT;
using as::kRegisters;
using isa::Action;
using isa::Field;
using isa::Instruction;

constexpr int64_t kStackPointer = 1;
constexpr int64_t kMaxCompressed = 255;

class RegisterTracer {
 public:
  explicit RegisterTracer(const elf::Image& image) : image_(image) {
    const auto code = std::ranges::find_if(image.segments, &elf::Image::Segment::executable);
    for (pc_ = image.entry; pc_ < code->address + code->bytes.size();) {
      const auto instruction = isa::decode(word_at(pc_));
      if (!instruction || !instruction->legal()) {
        report(Check::kIllegalForm, "is not a legal instruction");
        return;
      }
      step(*instruction);
      pc_ += instruction->bytes;
    }
    for (const Content& content : registers_) retire(content);
  }

  Listing listing;

 private:
  struct Content {
    int64_t value = 0;
    bool constant = true;  // it owes nothing to memory
    bool read = true;
    uint64_t written_at = 0;
  };

  // Zero where the image has no bytes.
  [[nodiscard]] uint64_t word_at(uint64_t address) const {
    for (const auto& segment : image_.segments) {
      const uint64_t offset = address - segment.address;
      if (offset < segment.bytes.size()) return elf::number_in(segment.bytes.substr(offset, 8));
    }
    return 0;
  }

  void report(Check check, std::string_view cause, std::optional<uint64_t> at = {}) {
    const uint64_t pc = at.value_or(pc_);
    const uint64_t word = word_at(pc);
    const std::string text =
        as::instruction_text({reinterpret_cast<const char*>(&word), sizeof(word)}, pc);
    listing.findings.push_back({check, fmt::format("{:#x}: {} {}", pc, text, cause)});
  }

  // The newest entry of the T queue follows the registers, where its selector is.
  Content read(int64_t selector) {
    if (selector == kStackPointer) report(Check::kStack, "uses the stack");
    if (selector > kRegisters) return {.constant = false};
    Content& content = registers_.at(static_cast<size_t>(selector));
    content.read = true;
    return content;
  }

  void retire(const Content& content) {
    if (!content.read) {
      report(Check::kDeadDescriptor, "makes a value that nothing reads", content.written_at);
    }
  }

  void write(int64_t selector, int64_t value, bool constant) {
    if (selector == 0 || (selector >= kRegisters && selector != kPushT)) return;
    Content& content = registers_.at(static_cast<size_t>(std::min(selector, kRegisters)));
    retire(content);
    content = {value, constant, false, pc_};
  }

  void step(const Instruction& instruction) {
    const auto& form = info(instruction.form);
    const Content left = read(instruction[Field::kLeft]);
    const Content right = read(instruction[Field::kRight]);
    const Content third = read(instruction[Field::kThird]);
    const int64_t operand = (right.value + instruction[Field::kImm])
                            << (instruction[Field::kShift] + form.scale);
    if (form.form_class == isa::FormClass::kCommand) return command(instruction, left);

    const int64_t to = instruction[Field::kDst];
    const bool constant = left.constant && right.constant && third.constant;
    if (form.action == Action::kLoad) {
      write(to, static_cast<int64_t>(word_at(static_cast<uint64_t>(left.value + operand))), false);
    } else if (form.action == Action::kStore || form.action == Action::kStorePair) {
      report(Check::kDeadDescriptor, "builds something in memory");
    } else if (form.action == Action::kAdd || form.action == Action::kSub) {
      write(to, form.action == Action::kAdd ? left.value + operand : left.value - operand,
            constant);
    } else {
      write(to, 0, constant);
    }
  }

  void command(const Instruction& instruction, const Content& left) {
    const Action action = info(instruction.form).action;
    if (info(action).commits) {
      open_ = instruction.op() != isa::TileOp::kNone;
      bound_ = false;
      if (open_) listing.bundles.emplace_back();
    } else if (!open_) {
      report(Check::kIllegalForm, "is outside a tile bundle");
    }
    if (!open_) return;
    listing.bundles.back().header.push_back(instruction);
    if (action == Action::kDimension) dimension(instruction, left);
    if (action == Action::kBindRegisters) bind_registers(instruction);
    bound_ = bound_ || action == Action::kBindTiles || action == Action::kBindShared;
  }

  void dimension(const Instruction& instruction, const Content& from) {
    Dimension& found =
        listing.bundles.back().dimensions.at(static_cast<size_t>(instruction[Field::kDim]));
    if (found.form != Dimension::kAbsent) report(Check::kIllegalForm, "repeats a dimension");
    if (bound_) report(Check::kIllegalForm, "comes after a B.IOT or B.IOS");
    const int64_t immediate = instruction[Field::kImm];
    found.value = from.value + immediate;
    if (instruction[Field::kLeft] != 0) {
      found.form = Dimension::kRegister;
      if (immediate != 0) report(Check::kIllegalForm, "adds to its register");
      if (from.constant) report(Check::kConstantDimension, "takes a constant from a register");
    } else if (instruction.form == isa::Form::kC_B_DIMI) {
      found.form = Dimension::kCompressed;
    } else {
      found.form = Dimension::kImmediate;
      if (immediate <= kMaxCompressed) report(Check::kIllegalForm, "would fit in C.B.DIMI");
    }
  }

  // How many registers the open bundle's operation reads.
  [[nodiscard]] int register_operands() const {
    const auto& header = listing.bundles.back().header;
    const isa::TileOp op = header.front().op();
    int count = info(op).registers;
    for (const Instruction& post : header) {
      if (post.form != isa::Form::kB_FPATR) continue;
      count += info(static_cast<isa::Prequant>(post[Field::kPreQuant])).source ==
               isa::SourceKind::kScalar;
      count += info(static_cast<isa::Relu>(post[Field::kRelu])).source == isa::SourceKind::kScalar;
    }
    return count;
  }

  void bind_registers(const Instruction& instruction) {
    const int count = register_operands();
    int slot = 0;
    for (const Field field : {Field::kLeft, Field::kRight, Field::kThird}) {
      const bool wanted = slot++ < count;
      if (wanted && instruction[field] == 0)
        report(Check::kIllegalForm, "binds an operand to zero");
      if (!wanted && (instruction[field] != 0 || slot == 1)) {
        report(Check::kDeadDescriptor, "binds more than the operation reads");
      }
    }
  }

  const elf::Image& image_;
  uint64_t pc_ = 0;
  std::array<Content, kRegisters + 1> registers_{};
  bool open_ = false;
  bool bound_ = false;
};

}  // namespace

Listing follow(const elf::Image& image) { return RegisterTracer(image).listing; }

Listing audit(const Program& program, const Dimensions& wanted, size_t which_case) {
  Listing listing = follow(program.image);
  auto& bundles = listing.bundles;
  if (bundles.size() <= program.before + program.after) {
    listing.findings.push_back({Check::kIllegalForm, "the interface has left no bundle"});
    return {{}, listing.findings};
  }
  bundles.resize(bundles.size() - program.after);
  bundles.erase(bundles.begin(), bundles.begin() + static_cast<ptrdiff_t>(program.before));
  for (const Bundle& bundle : bundles) {
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Dimension& found = bundle.dimensions[i];
      const bool in_register = found.form == Dimension::kRegister;
      const auto report = [&](Check check, const std::string& cause) {
        listing.findings.push_back({check, fmt::format("LB{} {}", i, cause)});
      };
      if (found.value != wanted[i].value) {
        report(Check::kDimension, fmt::format("is {}, not {}", found.value, wanted[i].value));
      } else if (in_register && wanted[i].follows == Wanted::kNothing) {
        report(Check::kImmediate, "is in a register");
      } else if (in_register != wanted[i].dynamic(which_case)) {
        report(Check::kDimension, in_register ? "should be static" : "should be dynamic");
      }
    }
  }
  return listing;
}

void Balance::count(const Listing& listing) {
  for (const Bundle& bundle : listing.bundles) {
    for (size_t i = 0; i < fixed.size(); ++i) {
      ++(bundle.dimensions[i].form == Dimension::kRegister ? dynamic : fixed)[i];
    }
  }
}

std::vector<Finding> Balance::findings() const {
  std::vector<Finding> found;
  for (size_t i = 0; i < fixed.size(); ++i) {
    if (fixed[i] == dynamic[i]) continue;
    found.push_back({Check::kBalance, fmt::format("LB{} is static {} times and dynamic {} times", i,
                                                  fixed[i], dynamic[i])});
  }
  return found;
}

}  // namespace pto::sweep
