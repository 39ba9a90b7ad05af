// A program for a machine with no ELF loader: the bytes of its memory, and a JSON manifest that
// holds the ISA identity and where the bytes go.
#pragma once

#include <filesystem>
#include <string>

#include "sw/elf/image.hpp"

namespace pto::elf {

struct RawImage {
  std::string bytes;  // from the lowest address up to the stack, with .bss as zeros
  std::string manifest;
};

RawImage make_raw(const Image& image);

// Refuses another identity, and bytes that are not the ones the manifest was written for.
Image load_raw(const RawImage& raw, const std::string& manifest_name);

// kernel.bin has kernel.bin.json.
std::filesystem::path manifest_path(std::filesystem::path raw_path);

}  // namespace pto::elf
