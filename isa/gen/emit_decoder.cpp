// Writes the SystemVerilog instruction decoder.
//
// It works in two steps. Nested cases on the opcode bits find the form, which a simulator does in a
// few branches. The form then steers one small multiplexer for each routed field.

#include <algorithm>
#include <bit>
#include <cctype>
#include <map>
#include <sstream>

#include "isa/gen/emit.hpp"

namespace pto::gen {
namespace {

// Verilator turns a case of up to this many bits into a tree, and a wider one into a chain.
constexpr int kCaseBits = 8;

std::string snake_case(const std::string& name) {
  std::string result;
  for (const char c : name) {
    const auto letter = static_cast<unsigned char>(c);
    if (std::isupper(letter) != 0 && !result.empty()) result += '_';
    result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

std::string slices(const std::vector<Piece>& pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += (text.empty() ? "word[" : ", word[") + std::to_string(piece.low + piece.width - 1) +
            ":" + std::to_string(piece.low) + "]";
  }
  return pieces.size() == 1 ? text : "{" + text + "}";
}

std::vector<Piece> runs(uint64_t mask) {
  std::vector<Piece> pieces;
  for (unsigned bit = 64; bit-- > 0;) {
    if ((mask >> bit & 1) == 0) continue;
    if (pieces.empty() || pieces.back().low != bit + 1) pieces.emplace_back();
    pieces.back() = {bit, pieces.back().width + 1};
  }
  return pieces;
}

// The bits of `value` that `mask` selects, as a literal that matches slices(runs(mask)).
std::string literal(uint64_t value, uint64_t mask) {
  std::string text = std::to_string(std::popcount(mask)) + "'b";
  for (unsigned bit = 64; bit-- > 0;) {
    if ((mask >> bit & 1) != 0) text += (value >> bit & 1) != 0 ? '1' : '0';
  }
  return text;
}

std::string equals(uint64_t value, uint64_t mask) {
  return mask == 0 ? "1'b1" : slices(runs(mask)) + " == " + literal(value, mask);
}

std::string logic(size_t bits) { return "logic [" + std::to_string(bits - 1) + ":0]"; }

class Writer {
 public:
  Writer(const Tables& all, const Forms& forms)
      : all_(all), forms_(forms), table_(all.table("form")) {
    const Table& fields = all.table("field");
    for (const Row& row : fields.rows) {
      const auto bits = static_cast<unsigned>(std::stoul(fields.cell(row, "routed")));
      if (bits == 0) continue;
      Route route{row.name, bits, {}};
      for (const Placement& placement : forms.placements) {
        if (placement.field != row.name) continue;
        const std::string source = route.source(placement);
        if (std::ranges::count(route.sources, source) == 0) route.sources.push_back(source);
      }
      routes_.push_back(route);
    }
  }

  std::string write() {
    write_length();
    write_fields_in_place();
    write_tepl();
    write_types();
    write_identify();
    write_decode();
    return out_.str();
  }

 private:
  // A routed field, and the different values that it can be given. Select 0 gives it zero.
  struct Route {
    std::string field;
    unsigned bits;
    std::vector<std::string> sources;

    [[nodiscard]] std::string source(const Placement& placement) const {
      if (placement.pieces.empty()) return sv_number(bits, placement.implied);
      const std::string value = slices(placement.pieces);
      return std::to_string(bits) + (placement.is_signed ? "'(signed'(" + value + "))"  //
                                                         : "'(" + value + ")");
    }
    [[nodiscard]] unsigned select_bits() const {
      return static_cast<unsigned>(std::bit_width(sources.size()));
    }
  };

  void write_length() {
    out_ << "\n  // The 16-bit parcels of an instruction, as its first one encodes it.\n"
         << "  function automatic logic [2:0] announced_parcels(logic [15:0] word);\n"
         << "    unique case (word[3:0])\n";
    for (size_t low = 0; low < forms_.bytes.size(); ++low) {
      out_ << "      4'd" << low << ": return 3'd" << forms_.bytes[low] / 2 << ";\n";
    }
    std::string may_fuse = "1'b0";
    std::string fused = "1'b0";
    for (const Encoding& each : forms_.encodings) {
      if (each.bytes == forms_.bytes[each.match % forms_.bytes.size()]) continue;
      may_fuse += " || " + equals(each.match, each.mask & 0xffff);
      fused += " || " + equals(each.match, each.mask);
    }
    out_ << "    endcase\n  endfunction\n\n"
         << "  // A fused form announces one parcel, and has two.\n"
         << "  function automatic logic may_fuse(logic [15:0] word);\n    return " << may_fuse
         << ";\n  endfunction\n\n  function automatic logic is_fused(logic [31:0] word);\n"
         << "    return " << fused << ";\n  endfunction\n";
  }

  void write_fields_in_place() {
    for (const Row& row : all_.table("field").rows) {
      std::vector<std::vector<Piece>> places;
      for (const Placement& placement : forms_.placements) {
        if (placement.field != row.name || std::ranges::count(places, placement.pieces)) continue;
        places.push_back(placement.pieces);
      }
      if (std::ranges::count(routes_, row.name, &Route::field)) continue;
      for (const Placement& placement : forms_.placements) {
        if (placement.field != row.name || placement.pieces.empty()) continue;
        write_reader(
            places.size() == 1 ? "field_" + snake_case(row.name) : "place_" + placement.name,
            placement);
        if (places.size() == 1) break;
      }
    }
  }

  void write_reader(std::string name, const Placement& placement) {
    std::ranges::replace_if(
        name, [](char c) { return c == '-' || c == '.'; }, '_');
    out_ << "\n  function automatic " << logic(placement.width()) << " " << name
         << "(logic [63:0] word);\n    return " << slices(placement.pieces) << ";\n  endfunction\n";
  }

  void write_tepl() {
    const Table& ops = all_.table("tile_op");
    out_ << "\n  function automatic tile_op_e tepl_operation(logic [6:0] selector);\n"
         << "    case (selector)\n";
    for (const Row& row : ops.rows) {
      if (ops.cell(row, "family") != "TEPL") continue;
      out_ << "      7'd" << ops.cell(row, "selector") << ": return "
           << sv_enumerator(ops, row.name) << ";\n";
    }
    out_ << "      default: return OP_NONE;\n    endcase\n  endfunction\n";
  }

  void write_types() {
    out_ << "\n  typedef struct packed {\n    logic known;\n"
         << "    logic legal;  // no field holds a reserved value\n"
         << "    form_e form;\n    form_info_t info;\n";
    for (const Route& route : routes_) {
      out_ << "    " << logic(route.bits) << " " << snake_case(route.field) << ";\n";
    }
    out_ << "  } decoded_t;\n\n  typedef struct packed {\n";
    for (const Route& route : routes_) {
      out_ << "    " << logic(route.select_bits()) << " " << snake_case(route.field) << ";\n";
    }
    out_ << "  } route_t;\n\n  typedef struct packed {\n    logic known;\n    logic legal;\n"
         << "    form_e form;\n    form_info_t info;\n    route_t route;\n  } identity_t;\n";
  }

  void write_identify() {
    out_ << "\n  function automatic identity_t identify(logic [63:0] word);\n"
         << "    logic known = 1'b0;\n    logic legal = 1'b1;\n    form_e form = form_e'(0);\n"
         << "    form_info_t info = '0;\n    route_t route = '0;\n";
    std::vector<size_t> all(forms_.encodings.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = i;
    std::ranges::stable_sort(all, std::greater{}, [&](size_t form) {
      return std::popcount(forms_.encodings[form].mask);
    });
    write_choice(all, 0, "    ");
    out_ << "    return '{known, legal, form, info, route};\n  endfunction\n";
  }

  void write_decode() {
    out_ << "\n  function automatic decoded_t decode(logic [63:0] word, identity_t identity);\n"
         << "    route_t route = identity.route;\n"
         << "    decoded_t result = '{known: identity.known, legal: identity.legal,\n"
         << "                         form: identity.form, info: identity.info, default: '0};\n";
    for (const Route& route : routes_) {
      const std::string name = snake_case(route.field);
      out_ << "    case (route." << name << ")\n";
      for (size_t i = 0; i < route.sources.size(); ++i) {
        out_ << "      " << sv_number(route.select_bits(), i + 1) << ": result." << name << " = "
             << route.sources[i] << ";\n";
      }
      out_ << "      default: ;\n    endcase\n";
    }
    out_ << "    return result;\n  endfunction\n";
  }

  // Chooses among forms that agree in the bits already tested. The most specific comes first.
  void write_choice(const std::vector<size_t>& forms, uint64_t tested, const std::string& indent) {
    const Encoding& first = forms_.encodings[forms.front()];
    if (forms.size() == 1) return write_form(forms.front(), tested, indent);
    uint64_t fixed = ~tested;
    uint64_t differing = 0;
    for (const size_t form : forms) {
      fixed &= forms_.encodings[form].mask;
      differing |= forms_.encodings[form].match ^ first.match;
    }
    uint64_t bits = fixed & differing;
    while (std::popcount(bits) > kCaseBits) bits &= ~std::bit_floor(bits);
    if (bits == 0) {
      out_ << indent << "if (" << equals(first.match, first.mask & ~tested) << ") begin\n";
      write_form(forms.front(), first.mask, indent + "  ");
      out_ << indent << "end else begin\n";
      write_choice({forms.begin() + 1, forms.end()}, tested, indent + "  ");
      out_ << indent << "end\n";
      return;
    }
    std::map<uint64_t, std::vector<size_t>> groups;
    for (const size_t form : forms) groups[forms_.encodings[form].match & bits].push_back(form);
    out_ << indent << "case (" << slices(runs(bits)) << ")\n";
    for (const auto& [value, group] : groups) {
      out_ << indent << "  " << literal(value, bits) << ": begin\n";
      write_choice(group, tested | bits, indent + "    ");
      out_ << indent << "  end\n";
    }
    out_ << indent << "  default: ;\n" << indent << "endcase\n";
  }

  void write_form(size_t form, uint64_t tested, const std::string& indent) {
    const Encoding& encoding = forms_.encodings[form];
    const Row& row = table_.rows[form];
    out_ << indent << "known = " << equals(encoding.match, encoding.mask & ~tested) << ";\n"
         << indent << "form = " << sv_enumerator(table_, row.name) << ";\n";
    for (const size_t index : encoding.placements) {
      const Placement& placement = forms_.placements[index];
      if (!placement.legal) continue;
      out_ << indent << "legal &= 1'(" << sv_number(64, *placement.legal) << " >> "
           << slices(placement.pieces) << ");\n";
    }
    out_ << indent << "info = " << sv_record(all_, table_, row) << ";\n";
    // Nothing reads the operands of a form that only halts the core.
    if (table_.cell(row, "action") == "Unimplemented") return;
    out_ << indent << "route = ";
    const char* separator = "{";
    for (const Route& route : routes_) {
      uint64_t select = 0;
      for (const size_t index : encoding.placements) {
        const Placement& placement = forms_.placements[index];
        if (placement.field != route.field) continue;
        const auto source = std::ranges::find(route.sources, route.source(placement));
        select = static_cast<uint64_t>(source - route.sources.begin()) + 1;
      }
      out_ << separator << sv_number(route.select_bits(), select);
      separator = ", ";
    }
    out_ << "};\n";
  }

  const Tables& all_;
  const Forms& forms_;
  const Table& table_;
  std::vector<Route> routes_;
  std::ostringstream out_;
};

}  // namespace

std::string decoder_as_sv(const Tables& all, const Forms& forms) {
  return Writer(all, forms).write();
}

}  // namespace pto::gen
