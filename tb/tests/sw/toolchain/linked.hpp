// Links sources, and runs the result on the reference model.
#pragma once

#include "sw/model/machine.hpp"
#include "tb/tests/sw/toolchain/support.hpp"

namespace pto::test {

// The sources are a.s, b.s and so on, and go through files as the commands' do.
inline std::string executable_of(const std::vector<std::string>& sources,
                                 const elf::LinkOptions& options = {}) {
  std::vector<elf::Object> objects;
  for (const std::string& source : sources) {
    const std::string stem(1, static_cast<char>('a' + objects.size()));
    objects.push_back(elf::read_elf(elf::write_elf(object_of(source, stem + ".s")), stem + ".o"));
  }
  return elf::write_elf(as::link_program(objects, options));
}

inline elf::Image image_of(const std::vector<std::string>& sources,
                           const elf::LinkOptions& options = {}) {
  return elf::load(executable_of(sources, options), "k.elf");
}

inline std::string link_error(const std::vector<std::string>& sources) {
  return refusal([&] { executable_of(sources); });
}

inline uint64_t exit_status(const elf::Image& image) {
  std::vector<uint8_t> memory(image.memory_end);
  for (const elf::Image::Segment& segment : image.segments) {
    std::ranges::copy(segment.bytes, memory.data() + segment.address);
  }
  model::Machine machine({}, memory, image.entry, image.stack_pointer);
  machine.run(1000);
  EXPECT_EQ(machine.fault().rule, isa::Rule::kExit) << explain(machine.fault());
  return machine.registers().gpr[2];
}

}  // namespace pto::test
