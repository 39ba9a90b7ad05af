// Recognises common file formats, so that an error can say what a wrong file is.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace pto {

inline constexpr const char* kVectorFile = "a file of conformance vectors";
inline constexpr const char* kJsonText = "JSON text";

// What the contents are, such as "a NumPy .npz archive". Assembly text is never recognised, but raw
// data may be by chance.
std::optional<std::string> recognise_file(std::string_view bytes);

// The same for a file that may be raw data: only if its extension agrees with its contents.
std::optional<std::string> recognise_named_file(const std::filesystem::path& path,
                                                std::string_view bytes);

}  // namespace pto
