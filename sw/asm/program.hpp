// Turns assembly text, an object, an executable or a raw image into a loadable Image. Every failure
// is an InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sw/elf/image.hpp"
#include "sw/elf/link_options.hpp"
#include "sw/elf/object.hpp"

namespace pto::as {

// Links, with a start-up routine that calls main and exits with its a0, unless an object defines
// _start.
elf::Object link_program(std::vector<elf::Object> objects, const elf::LinkOptions& options = {});

// Assembles, links and loads. The text defines _start, or main for the start-up routine to call.
// `file_name` is for messages and the line table, and its folder is where .include looks.
elf::Image build_image(std::string_view text, const std::string& file_name = "<source>",
                       const elf::LinkOptions& options = {});

// What messages call a file. "-" is standard input.
std::string name_of(const std::filesystem::path& path);

// The raw image that a file's bytes are, if a manifest lies beside it.
std::optional<elf::Image> load_if_raw(const std::filesystem::path& path, const std::string& bytes);

// An executable, an object, a raw image or assembly text.
elf::Image load_program(const std::filesystem::path& path, const elf::LinkOptions& options = {});

}  // namespace pto::as
