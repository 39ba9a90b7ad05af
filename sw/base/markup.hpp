// Escapes text for the XML and SVG reports.
#pragma once

#include <string>
#include <string_view>

namespace pto {

// Any bytes as the text of an XML element or a quoted attribute. What XML cannot hold, which is
// most control characters and whatever is not UTF-8, becomes U+FFFD.
std::string xml_text(std::string_view text);

}  // namespace pto
