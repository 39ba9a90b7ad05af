#include "sw/asm/directives.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "sw/base/file.hpp"
#include "sw/elf/bytes.hpp"

namespace pto::as {
namespace {

using Binding = elf::Symbol::Binding;

// After @ or %, or in quotes: progbits, function and the like.
std::string read_tag(Cursor& cursor) {
  if (cursor.peek() == '"') return lower(cursor.string());
  if (!cursor.eat('@')) cursor.eat('%');
  return lower(cursor.word());
}

isa::DataType read_element_type(Cursor& cursor) {
  Cursor start = cursor;
  const auto type = isa::from_name<isa::DataType>(cursor.word());
  if (!type || type == isa::DataType::kNone) start.expected("a type, such as FP16 or S32");
  return *type;
}

void ignore(Directives& /*directives*/, Cursor& cursor) { cursor.skip(cursor.rest().size()); }

void raise(Directives& /*directives*/, Cursor& cursor) {
  const Place place = cursor.place();
  throw Problem(place, cursor.done() ? "the source asks for an error here" : cursor.string());
}

}  // namespace

Directives::Handler Directives::handler_of(const std::string& name) {
  using D = Directives;
  static const std::unordered_map<std::string_view, Handler> kHandlers = [] {
    std::unordered_map<std::string_view, Handler> all;
    const auto add = [&](std::string_view names, Handler handler) {
      for (Cursor list(names); !list.done();) all.emplace(list.name(), handler);
    };
    add(".text", [](D& d, Cursor&) { d.select({".text"}); });
    add(".data", [](D& d, Cursor&) { d.select({".data"}); });
    add(".rodata", [](D& d, Cursor&) { d.select({".rodata"}); });
    add(".bss", [](D& d, Cursor&) { d.select({".bss"}); });
    add(".section", [](D& d, Cursor& c) { d.section(c); });
    add(".previous", [](D& d, Cursor&) { d.select({d.previous_}); });
    add(".pushsection", [](D& d, Cursor& c) {
      d.pushed_.push_back(d.builder_.section_name());
      d.section(c);
    });
    add(".popsection", [](D& d, Cursor& c) { d.pop_section(c); });
    add(".globl .global", [](D& d, Cursor& c) { d.bind(c, Binding::kGlobal); });
    add(".weak", [](D& d, Cursor& c) { d.bind(c, Binding::kWeak); });
    add(".local", [](D& d, Cursor& c) { d.bind(c, Binding::kLocal); });
    add(".extern .hidden .protected .internal", [](D& d, Cursor& c) { d.bind(c, {}); });
    add(".type", [](D& d, Cursor& c) { d.type(c); });
    add(".size", [](D& d, Cursor& c) { d.size(c); });
    add(".array", [](D& d, Cursor& c) { d.array(c, false); });
    add(".scalar", [](D& d, Cursor& c) { d.array(c, true); });
    add(".input", [](D& d, Cursor& c) { d.input(c); });
    add(".accesses",
        [](D& d, Cursor& c) { d.builder_.mark_access(d.builder_.symbol(c.symbol_name())); });
    add(".distance", [](D& d, Cursor&) { d.builder_.mark_distance(); });
    add(".requires", [](D& d, Cursor& c) { d.require(c); });
    add(".set .equ", [](D& d, Cursor& c) { d.set(c, true); });
    add(".equiv", [](D& d, Cursor& c) { d.set(c, false); });
    add(".comm", [](D& d, Cursor& c) { d.common(c, false); });
    add(".lcomm", [](D& d, Cursor& c) { d.common(c, true); });
    add(".p2align .align", [](D& d, Cursor& c) { d.align(c, false); });
    add(".balign", [](D& d, Cursor& c) { d.align(c, true); });
    add(".byte", [](D& d, Cursor& c) { d.integers(c, 1); });
    add(".2byte .short .half .hword", [](D& d, Cursor& c) { d.integers(c, 2); });
    add(".4byte .word .long .int", [](D& d, Cursor& c) { d.integers(c, 4); });
    add(".8byte .quad .dword", [](D& d, Cursor& c) { d.integers(c, 8); });
    add(".float .single", [](D& d, Cursor& c) { d.floats<float>(c); });
    add(".double", [](D& d, Cursor& c) { d.floats<double>(c); });
    add(".ascii", [](D& d, Cursor& c) { d.strings(c, false); });
    add(".asciz .string", [](D& d, Cursor& c) { d.strings(c, true); });
    add(".zero .space .skip", [](D& d, Cursor& c) { d.space(c); });
    add(".fill", [](D& d, Cursor& c) { d.fill(c); });
    add(".incbin", [](D& d, Cursor& c) { d.include_bytes(c); });
    add(".error .err", raise);
    add(".file .loc .ident .addrsig .addrsig_sym", ignore);
    return all;
  }();
  if (name.starts_with(".cfi_")) return ignore;
  const auto found = kHandlers.find(name);
  return found == kHandlers.end() ? nullptr : found->second;
}

void Directives::handle(std::string_view name, Cursor& cursor) {
  const Handler handler = handler_of(lower(name));
  if (handler == nullptr) throw Problem(name.data(), fmt::format("unknown directive '{}'", name));
  handler(*this, cursor);
}

void Directives::select(const SectionKind& kind) {
  std::string leaving = builder_.section_name();
  builder_.select(kind);
  previous_ = std::move(leaving);
}

void Directives::section(Cursor& cursor) {
  SectionKind kind;
  if (cursor.peek() == '"') {
    kind.name = cursor.symbol_name();
  } else {
    kind.name = cursor.rest().substr(0, cursor.rest().find_first_of(", \t"));
    if (kind.name.empty()) cursor.expected("a section's name");
    cursor.skip(kind.name.size());
  }
  if (cursor.eat(',')) {
    const Place place = cursor.place();
    const std::string flags = cursor.string();
    if (const size_t bad = flags.find_first_not_of("awxMSGRoe"); bad != std::string::npos) {
      throw Problem(
          place, fmt::format("the section flag '{}' is not supported; use a, w and x", flags[bad]));
    }
    kind.executable = flags.find('x') != std::string::npos;
    kind.writable = flags.find('w') != std::string::npos;
  }
  if (cursor.eat(',')) {
    kind.zeroed = read_tag(cursor) == "nobits";
    ignore(*this, cursor);  // an entry size or a group: nothing is merged
  }
  select(kind);
}

void Directives::pop_section(Cursor& cursor) {
  if (pushed_.empty()) throw Problem(cursor.place(), "this has no .pushsection");
  select({pushed_.back()});
  pushed_.pop_back();
}

void Directives::bind(Cursor& cursor, std::optional<Binding> binding) {
  do {
    const SymbolId symbol = builder_.symbol(cursor.symbol_name());
    if (binding) builder_.bind(symbol, *binding);
  } while (cursor.eat(','));
}

void Directives::type(Cursor& cursor) {
  const SymbolId symbol = builder_.symbol(cursor.symbol_name());
  cursor.eat(',');
  const Place place = cursor.place();
  const std::string tag = read_tag(cursor);
  const bool function = tag == "function" || tag == "stt_func";
  if (!function && tag != "object" && tag != "stt_object" && tag != "notype") {
    throw Problem(place, "a symbol's type is @function, @object or @notype");
  }
  if (tag == "notype") return builder_.set_type(symbol, elf::Symbol::Type::kNone);
  builder_.set_type(symbol, function ? elf::Symbol::Type::kFunction : elf::Symbol::Type::kObject);
}

void Directives::size(Cursor& cursor) {
  const SymbolId symbol = builder_.symbol(cursor.symbol_name());
  cursor.expect(',');
  builder_.set_size(symbol, expressions_.expression(cursor));
}

void Directives::array(Cursor& cursor, bool scalar) {
  const SymbolId symbol = builder_.symbol(cursor.symbol_name());
  elf::Declaration declared;
  if (!scalar || !cursor.done()) {
    cursor.expect(',');
    if (cursor.peek() != ',') declared.type = read_element_type(cursor);
  }
  if (scalar || !cursor.done()) declared.shape.emplace();
  while (!scalar && declared.shape && cursor.eat(',')) {
    declared.shape->push_back(count(cursor, "a dimension"));
  }
  cursor.expect_end();
  builder_.declare(symbol, std::move(declared));
}

void Directives::input(Cursor& cursor) {
  do {
    builder_.declare(builder_.symbol(cursor.symbol_name()), {std::nullopt, std::nullopt, true});
  } while (cursor.eat(','));
}

void Directives::require(Cursor& cursor) {
  const auto value = [&](std::string_view what, int64_t least, uint64_t most) {
    cursor.expect('=');
    return static_cast<uint64_t>(
        expressions_.number(cursor, what, least, static_cast<int64_t>(most)));
  };
  do {
    elf::Requirements required;
    if (cursor.eat_word("pes")) {
      required.pes = static_cast<unsigned>(value("the number of PEs", 1, elf::kMaxPes));
    } else if (cursor.eat_word("hand_bytes")) {
      required.hand_bytes = value("the size of a hand", 0, elf::kMaxAddress);
    } else if (cursor.eat_word("shared_bytes")) {
      required.shared_bytes = value("the size of the Shared tiles", 0, elf::kMaxAddress);
    } else if (cursor.eat_word("max_cycles")) {
      required.max_cycles = value("the number of cycles", 1, INT64_MAX);
    } else if (cursor.eat_word("nv_clear")) {
      required.nv_clear = value("nv_clear", 0, 1) != 0;
    } else {
      cursor.expected("pes, hand_bytes, shared_bytes, max_cycles or nv_clear");
    }
    builder_.require(required);
  } while (cursor.eat(','));
}

void Directives::set(Cursor& cursor, bool again) {
  const Place place = cursor.place();
  const std::string name = cursor.symbol_name();
  if (!again && expressions_.is_defined(name)) {
    throw Problem(place, fmt::format("'{}' is defined already", name));
  }
  cursor.expect(',');
  builder_.assign(builder_.symbol(name), expressions_.expression(cursor));
}

void Directives::common(Cursor& cursor, bool local) {
  const SymbolId symbol = builder_.symbol(cursor.symbol_name());
  cursor.expect(',');
  const uint64_t bytes = count(cursor, "the size");
  const uint64_t alignment = cursor.eat(',') ? count(cursor, "the alignment") : sizeof(uint64_t);
  if (!local && !builder_.symbols()[symbol].binding) builder_.bind(symbol, Binding::kGlobal);
  builder_.reserve(symbol, bytes, alignment);
}

void Directives::align(Cursor& cursor, bool in_bytes) {
  const int most = std::countr_zero(elf::kMaxAlignment);
  const uint64_t alignment = in_bytes ? count(cursor, "the alignment")
                                      : uint64_t{1} << expressions_.number(
                                            cursor, "the alignment's power of two", 0, most);
  std::optional<char> filler;
  if (cursor.eat(',') && cursor.peek() != ',') filler = byte(cursor);
  builder_.align(alignment, filler,
                 cursor.eat(',') ? count(cursor, "the most to skip") : alignment);
}

void Directives::integers(Cursor& cursor, unsigned bytes) {
  if (cursor.done()) return;
  do {
    const Place place = cursor.place();
    builder_.integer(expressions_.expression(cursor), bytes, place);
  } while (cursor.eat(','));
}

template <typename Float>
void Directives::floats(Cursor& cursor) {
  do {
    const bool negative = cursor.eat('-');
    if (!negative) cursor.eat('+');
    const bool hex = cursor.eat("0x") || cursor.eat("0X");
    const std::string_view text = cursor.rest();
    Float value = 0;
    const auto [end, error] = std::from_chars(
        text.begin(), text.end(), value, hex ? std::chars_format::hex : std::chars_format::general);
    if (error == std::errc::result_out_of_range) {
      throw Problem(text.data(), "this number is out of the type's range");
    }
    if (error != std::errc()) cursor.expected("a floating-point number");
    cursor.skip(static_cast<size_t>(end - text.begin()));
    std::string bytes;
    elf::append(bytes, negative ? -value : value);
    builder_.bytes(bytes);
  } while (cursor.eat(','));
}

void Directives::strings(Cursor& cursor, bool terminated) {
  do {
    builder_.bytes(cursor.string().append(terminated ? 1 : 0, '\0'));
  } while (cursor.eat(',') || cursor.peek() == '"');
}

void Directives::space(Cursor& cursor) {
  const uint64_t bytes = count(cursor, "the size");
  builder_.bytes(std::string(1, cursor.eat(',') ? byte(cursor) : '\0'), bytes);
}

void Directives::fill(Cursor& cursor) {
  const uint64_t times = count(cursor, "the count");
  const int64_t bytes = cursor.eat(',') ? expressions_.number(cursor, "the size", 1, 8) : 1;
  const int64_t most = bytes == 8 ? INT64_MAX : (int64_t{1} << (8 * bytes)) - 1;
  const int64_t least = bytes == 8 ? INT64_MIN : -(most + 1) / 2;
  const int64_t value = cursor.eat(',') ? expressions_.number(cursor, "the value", least, most) : 0;
  std::string element;
  elf::append_number(element, static_cast<uint64_t>(value), static_cast<size_t>(bytes));
  builder_.bytes(element, times);
}

void Directives::include_bytes(Cursor& cursor) {
  const std::string file = read_file(preprocessor_.find_file(cursor), elf::kMaxProgramBytes);
  const auto within = [&](std::string_view what, std::string_view bytes) {
    return static_cast<size_t>(expressions_.number(cursor, what, 0, std::ssize(bytes)));
  };
  std::string_view bytes = file;
  if (cursor.eat(',')) bytes.remove_prefix(within("the offset in the file", bytes));
  if (cursor.eat(',')) bytes = bytes.substr(0, within("the count of bytes", bytes));
  builder_.bytes(bytes);
}

uint64_t Directives::count(Cursor& cursor, std::string_view what) {
  const Place place = cursor.place();
  const int64_t value = expressions_.number(cursor, what);
  if (value < 0) throw Problem(place, fmt::format("{} is {}, which is negative", what, value));
  return static_cast<uint64_t>(value);
}

char Directives::byte(Cursor& cursor) {
  return static_cast<char>(expressions_.number(cursor, "a byte", INT8_MIN, UINT8_MAX));
}

}  // namespace pto::as
