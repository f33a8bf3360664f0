#pragma once

#include <string>
#include <string_view>

namespace quadsparse::detail {

/// The length of the UTF-8 character that `text` starts with, or 0 if XML allows no such character.
inline std::size_t xml_character_length(std::string_view text) {
    const auto byte = [&](std::size_t i) {
        return static_cast<char32_t>(static_cast<unsigned char>(text[i]));
    };
    if (byte(0) < 0x80) {
        return byte(0) >= ' ' ? 1 : 0;
    }
    const std::size_t length = byte(0) >= 0xF8   ? 0
                               : byte(0) >= 0xF0 ? 4
                               : byte(0) >= 0xE0 ? 3
                               : byte(0) >= 0xC0 ? 2
                                                 : 0;
    if (length == 0 || length > text.size()) {
        return 0;
    }
    char32_t code = byte(0) & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if (byte(i) >> 6U != 2) {
            return 0;
        }
        code = code << 6U | (byte(i) & 0x3FU);
    }
    const char32_t shortest = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    const bool excluded =
        (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return code < shortest || excluded ? 0 : length;
}

/// Any bytes as the content of an XML element. What XML cannot hold becomes the replacement character.
inline std::string xml_text(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const std::size_t length = xml_character_length(text);
        escaped += length == 0      ? "&#xFFFD;"
                   : text[0] == '<' ? "&lt;"
                   : text[0] == '>' ? "&gt;"
                   : text[0] == '&' ? "&amp;"
                                    : text.substr(0, length);
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return escaped;
}

} // namespace quadsparse::detail
