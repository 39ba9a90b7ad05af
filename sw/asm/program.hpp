// From a user's file to something that runs. Every failure is an InputError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sw/elf/image.hpp"
#include "sw/elf/link_options.hpp"

namespace pto::as {

// Assembles, links and loads. The text defines _start, or main for the start-up routine to call.
// `file_name` is for messages and the line table, and its folder is where .include looks.
elf::Image build_image(std::string_view text, const std::string& file_name = "<source>",
                       const elf::LinkOptions& options = {});

// An executable, an object or assembly text, told apart by content.
elf::Image load_program(const std::filesystem::path& path, const elf::LinkOptions& options = {});

}  // namespace pto::as
