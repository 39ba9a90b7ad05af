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

uint64_t read_count(Directives& d, Cursor& cursor, std::string_view what) {
  const Place place = cursor.place();
  const int64_t value = d.expressions.number(cursor, what);
  if (value < 0) throw Problem(place, fmt::format("{} is {}, which is negative", what, value));
  return static_cast<uint64_t>(value);
}

char read_byte(Directives& d, Cursor& cursor) {
  return static_cast<char>(d.expressions.number(cursor, "a byte", INT8_MIN, UINT8_MAX));
}

void select_section(Directives& d, const SectionKind& kind) {
  std::string leaving = d.builder.section_name();
  d.builder.select(kind);
  d.previous_section = std::move(leaving);
}

void read_section(Directives& d, Cursor& cursor) {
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
    ignore(d, cursor);  // an entry size or a group: nothing is merged
  }
  select_section(d, kind);
}

void pop_section(Directives& d, Cursor& cursor) {
  if (d.pushed_sections.empty()) throw Problem(cursor.place(), "this has no .pushsection");
  select_section(d, {d.pushed_sections.back()});
  d.pushed_sections.pop_back();
}

void bind_symbols(Directives& d, Cursor& cursor, std::optional<Binding> binding) {
  do {
    const SymbolId symbol = d.builder.symbol(cursor.symbol_name());
    if (binding) d.builder.bind(symbol, *binding);
  } while (cursor.eat(','));
}

void read_symbol_type(Directives& d, Cursor& cursor) {
  const SymbolId symbol = d.builder.symbol(cursor.symbol_name());
  cursor.eat(',');
  const Place place = cursor.place();
  const std::string tag = read_tag(cursor);
  const bool function = tag == "function" || tag == "stt_func";
  if (!function && tag != "object" && tag != "stt_object" && tag != "notype") {
    throw Problem(place, "a symbol's type is @function, @object or @notype");
  }
  if (tag == "notype") return d.builder.set_type(symbol, elf::Symbol::Type::kNone);
  d.builder.set_type(symbol, function ? elf::Symbol::Type::kFunction : elf::Symbol::Type::kObject);
}

void read_symbol_size(Directives& d, Cursor& cursor) {
  const SymbolId symbol = d.builder.symbol(cursor.symbol_name());
  cursor.expect(',');
  d.builder.set_size(symbol, d.expressions.expression(cursor));
}

void declare_array(Directives& d, Cursor& cursor, bool scalar) {
  const SymbolId symbol = d.builder.symbol(cursor.symbol_name());
  elf::Declaration declared;
  if (!scalar || !cursor.done()) {
    cursor.expect(',');
    if (cursor.peek() != ',') declared.type = read_element_type(cursor);
  }
  if (scalar || !cursor.done()) declared.shape.emplace();
  while (!scalar && declared.shape && cursor.eat(',')) {
    declared.shape->push_back(read_count(d, cursor, "a dimension"));
  }
  cursor.expect_end();
  d.builder.declare(symbol, std::move(declared));
}

void declare_inputs(Directives& d, Cursor& cursor) {
  do {
    d.builder.declare(d.builder.symbol(cursor.symbol_name()), {std::nullopt, std::nullopt, true});
  } while (cursor.eat(','));
}

void read_requirements(Directives& d, Cursor& cursor) {
  const auto value = [&](std::string_view what, int64_t least, uint64_t most) {
    cursor.expect('=');
    return static_cast<uint64_t>(
        d.expressions.number(cursor, what, least, static_cast<int64_t>(most)));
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
    d.builder.require(required);
  } while (cursor.eat(','));
}

void assign_symbol(Directives& d, Cursor& cursor, bool again) {
  const Place place = cursor.place();
  const std::string name = cursor.symbol_name();
  if (!again && d.expressions.is_defined(name)) {
    throw Problem(place, fmt::format("'{}' is defined already", name));
  }
  cursor.expect(',');
  d.builder.assign(d.builder.symbol(name), d.expressions.expression(cursor));
}

void reserve_common(Directives& d, Cursor& cursor, bool local) {
  const SymbolId symbol = d.builder.symbol(cursor.symbol_name());
  cursor.expect(',');
  const uint64_t bytes = read_count(d, cursor, "the size");
  const uint64_t alignment =
      cursor.eat(',') ? read_count(d, cursor, "the alignment") : sizeof(uint64_t);
  if (!local && !d.builder.symbols()[symbol].binding) d.builder.bind(symbol, Binding::kGlobal);
  d.builder.reserve(symbol, bytes, alignment);
}

void read_alignment(Directives& d, Cursor& cursor, bool in_bytes) {
  const int most = std::countr_zero(elf::kMaxAlignment);
  const uint64_t alignment = in_bytes ? read_count(d, cursor, "the alignment")
                                      : uint64_t{1} << d.expressions.number(
                                            cursor, "the alignment's power of two", 0, most);
  std::optional<char> filler;
  if (cursor.eat(',') && cursor.peek() != ',') filler = read_byte(d, cursor);
  d.builder.align(alignment, filler,
                  cursor.eat(',') ? read_count(d, cursor, "the most to skip") : alignment);
}

void emit_integers(Directives& d, Cursor& cursor, unsigned bytes) {
  if (cursor.done()) return;
  do {
    const Place place = cursor.place();
    d.builder.integer(d.expressions.expression(cursor), bytes, place);
  } while (cursor.eat(','));
}

template <typename Float>
void emit_floats(Directives& d, Cursor& cursor) {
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
    d.builder.bytes(bytes);
  } while (cursor.eat(','));
}

void emit_strings(Directives& d, Cursor& cursor, bool terminated) {
  do {
    d.builder.bytes(cursor.string().append(terminated ? 1 : 0, '\0'));
  } while (cursor.eat(',') || cursor.peek() == '"');
}

void emit_space(Directives& d, Cursor& cursor) {
  const uint64_t bytes = read_count(d, cursor, "the size");
  d.builder.bytes(std::string(1, cursor.eat(',') ? read_byte(d, cursor) : '\0'), bytes);
}

void emit_fill(Directives& d, Cursor& cursor) {
  const uint64_t times = read_count(d, cursor, "the count");
  const int64_t bytes = cursor.eat(',') ? d.expressions.number(cursor, "the size", 1, 8) : 1;
  const int64_t most = bytes == 8 ? INT64_MAX : (int64_t{1} << (8 * bytes)) - 1;
  const int64_t least = bytes == 8 ? INT64_MIN : -(most + 1) / 2;
  const int64_t value =
      cursor.eat(',') ? d.expressions.number(cursor, "the value", least, most) : 0;
  std::string element;
  elf::append_number(element, static_cast<uint64_t>(value), static_cast<size_t>(bytes));
  d.builder.bytes(element, times);
}

void include_bytes(Directives& d, Cursor& cursor) {
  const std::string file = read_file(d.preprocessor.find_file(cursor), elf::kMaxProgramBytes);
  const auto within = [&](std::string_view what, std::string_view bytes) {
    return static_cast<size_t>(d.expressions.number(cursor, what, 0, std::ssize(bytes)));
  };
  std::string_view bytes = file;
  if (cursor.eat(',')) bytes.remove_prefix(within("the offset in the file", bytes));
  if (cursor.eat(',')) bytes = bytes.substr(0, within("the count of bytes", bytes));
  d.builder.bytes(bytes);
}

using Handler = void (*)(Directives&, Cursor&);

Handler handler_of(const std::string& name) {
  using D = Directives;
  static const std::unordered_map<std::string_view, Handler> kHandlers = [] {
    std::unordered_map<std::string_view, Handler> all;
    const auto add = [&](std::string_view names, Handler handler) {
      for (Cursor list(names); !list.done();) all.emplace(list.name(), handler);
    };
    add(".text", [](D& d, Cursor&) { select_section(d, {".text"}); });
    add(".data", [](D& d, Cursor&) { select_section(d, {".data"}); });
    add(".rodata", [](D& d, Cursor&) { select_section(d, {".rodata"}); });
    add(".bss", [](D& d, Cursor&) { select_section(d, {".bss"}); });
    add(".section", read_section);
    add(".previous", [](D& d, Cursor&) { select_section(d, {d.previous_section}); });
    add(".pushsection", [](D& d, Cursor& c) {
      d.pushed_sections.push_back(d.builder.section_name());
      read_section(d, c);
    });
    add(".popsection", pop_section);
    add(".globl .global", [](D& d, Cursor& c) { bind_symbols(d, c, Binding::kGlobal); });
    add(".weak", [](D& d, Cursor& c) { bind_symbols(d, c, Binding::kWeak); });
    add(".local", [](D& d, Cursor& c) { bind_symbols(d, c, Binding::kLocal); });
    add(".extern .hidden .protected .internal", [](D& d, Cursor& c) { bind_symbols(d, c, {}); });
    add(".type", read_symbol_type);
    add(".size", read_symbol_size);
    add(".array", [](D& d, Cursor& c) { declare_array(d, c, false); });
    add(".scalar", [](D& d, Cursor& c) { declare_array(d, c, true); });
    add(".input", declare_inputs);
    add(".accesses",
        [](D& d, Cursor& c) { d.builder.mark_access(d.builder.symbol(c.symbol_name())); });
    add(".distance", [](D& d, Cursor&) { d.builder.mark_distance(); });
    add(".requires", read_requirements);
    add(".set .equ", [](D& d, Cursor& c) { assign_symbol(d, c, true); });
    add(".equiv", [](D& d, Cursor& c) { assign_symbol(d, c, false); });
    add(".comm", [](D& d, Cursor& c) { reserve_common(d, c, false); });
    add(".lcomm", [](D& d, Cursor& c) { reserve_common(d, c, true); });
    add(".p2align .align", [](D& d, Cursor& c) { read_alignment(d, c, false); });
    add(".balign", [](D& d, Cursor& c) { read_alignment(d, c, true); });
    add(".byte", [](D& d, Cursor& c) { emit_integers(d, c, 1); });
    add(".2byte .short .half .hword", [](D& d, Cursor& c) { emit_integers(d, c, 2); });
    add(".4byte .word .long .int", [](D& d, Cursor& c) { emit_integers(d, c, 4); });
    add(".8byte .quad .dword", [](D& d, Cursor& c) { emit_integers(d, c, 8); });
    add(".float .single", emit_floats<float>);
    add(".double", emit_floats<double>);
    add(".ascii", [](D& d, Cursor& c) { emit_strings(d, c, false); });
    add(".asciz .string", [](D& d, Cursor& c) { emit_strings(d, c, true); });
    add(".zero .space .skip", emit_space);
    add(".fill", emit_fill);
    add(".incbin", include_bytes);
    add(".error .err", raise);
    add(".file .loc .ident .addrsig .addrsig_sym", ignore);
    return all;
  }();
  if (name.starts_with(".cfi_")) return ignore;
  const auto found = kHandlers.find(name);
  return found == kHandlers.end() ? nullptr : found->second;
}

}  // namespace

void Directives::handle(std::string_view name, Cursor& cursor) {
  const Handler handler = handler_of(lower(name));
  if (handler == nullptr) throw Problem(name.data(), fmt::format("unknown directive '{}'", name));
  handler(*this, cursor);
}

}  // namespace pto::as
