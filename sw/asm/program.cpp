#include "sw/asm/program.hpp"

#include <fmt/format.h>

#include "sw/asm/assemble.hpp"
#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/base/file_kind.hpp"
#include "sw/elf/link.hpp"
#include "sw/elf/raw.hpp"

namespace pto::as {
namespace {

// Request 94 ends the program, with the status in a0.
constexpr std::string_view kStartUp = R"(
  .globl _start
  .type _start, @function
_start:
  BSTART.CALL main, 1f, ->ra
1:
  C.BSTART.SYS
    addi zero, 94, ->x1
    acrc 1
  C.BSTOP
  .size _start, . - _start
)";

// Whether any object defines the symbol. A kernel in one file often has no .globl, so local
// definitions are made global if there is no other.
bool export_entry(std::vector<elf::Object>& objects, std::string_view name) {
  std::vector<elf::Symbol*> locals;
  for (elf::Object& object : objects) {
    for (elf::Symbol& symbol : object.symbols) {
      if (symbol.name != name || symbol.section == elf::Symbol::kUndefined) continue;
      if (symbol.binding != elf::Symbol::Binding::kLocal) return true;
      locals.push_back(&symbol);
    }
  }
  for (elf::Symbol* symbol : locals) symbol->binding = elf::Symbol::Binding::kGlobal;
  return !locals.empty();
}

elf::Image image_of(elf::Object object, const elf::LinkOptions& options) {
  const std::string name = object.name;
  std::vector<elf::Object> objects;
  objects.push_back(std::move(object));
  elf::Object linked = link_program(std::move(objects), options);
  elf::Image image = elf::load(elf::write_elf(linked), name);
  image.sources = std::move(linked.sources);
  return image;
}

void refuse_other_kind(const std::filesystem::path& path, std::string_view bytes) {
  if (const std::optional<std::string> kind = recognise_file(bytes)) {
    if (kind->starts_with("UTF-")) return;  // the assembler says how to save it
    throw InputError(fmt::format("{}: this is {}, not a program", name_of(path), *kind));
  }
  if (path.extension() == ".bin" && bytes.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: this is data, or a raw image without its manifest, {}",
                                 name_of(path), elf::manifest_path(path).string()));
  }
}

}  // namespace

elf::Object link_program(std::vector<elf::Object> objects, const elf::LinkOptions& options) {
  if (!export_entry(objects, elf::kEntrySymbol) && export_entry(objects, "main")) {
    objects.push_back(assemble(std::string(kStartUp), "<start-up>"));
    objects.back().sources.clear();
  }
  return elf::link(objects, options);
}

elf::Image build_image(std::string_view text, const std::string& file_name,
                       const elf::LinkOptions& options) {
  return image_of(assemble(std::string(text), file_name), options);
}

std::optional<elf::Image> load_if_raw(const std::filesystem::path& path, const std::string& bytes) {
  const std::filesystem::path manifest = elf::manifest_path(path);
  std::error_code absent;
  if (elf::is_elf(bytes) || !std::filesystem::exists(manifest, absent)) return std::nullopt;
  if (path.extension() == ".s" || path.extension() == ".S") return std::nullopt;
  elf::Image image = elf::load_raw({bytes, read_text(manifest)}, manifest.string());
  image.sources = {path.string(), manifest.string()};
  return image;
}

std::string name_of(const std::filesystem::path& path) {
  return path == "-" ? "<stdin>" : path.string();
}

elf::Image load_program(const std::filesystem::path& path, const elf::LinkOptions& options) {
  std::string bytes = read_file(path);
  const std::string name = name_of(path);
  if (std::optional<elf::Image> raw = load_if_raw(path, bytes)) return std::move(*raw);
  if (!elf::is_elf(bytes)) refuse_other_kind(path, bytes);
  if (!elf::is_elf(bytes) && path.extension() != ".elf" && path.extension() != ".o") {
    return image_of(assemble(std::move(bytes), name), options);
  }
  elf::Object object = elf::read_elf(bytes, name);
  return object.linked ? elf::load(bytes, name) : image_of(std::move(object), options);
}

}  // namespace pto::as
