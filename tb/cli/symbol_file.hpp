// Reads a .npy or raw file as the contents of a symbol.
#pragma once

#include <filesystem>

#include "tb/cli/symbol.hpp"

namespace pto::cli {

enum class FileUse {
  kInput,
  kExactGolden,
  kTolerantGolden,  // keeps its own numbers, however precise they are
};

struct FileFlags {
  std::optional<isa::DataType> type;  // --type without a symbol
  npy::IntegerFiles integers = npy::IntegerFiles::kUnspecified;
};

bool names_npy(const std::filesystem::path& path);

// Refuses a file that does not fit the symbol. One that does gives it the type and shape that it
// lacks.
npy::Array read_symbol_file(Symbol& symbol, const std::string& path, FileUse use,
                            const FileFlags& flags);

}  // namespace pto::cli
