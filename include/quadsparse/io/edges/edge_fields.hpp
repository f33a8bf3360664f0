#pragma once

// The fields of one line of an edge list, before its layout is known.

#include <quadsparse/io/stream/line_reader.hpp>

#include <vector>

namespace quadsparse::detail {

/// Whether the line holds nothing but separators, as a spreadsheet saves an empty row.
inline bool is_empty_row(line_reader line) {
    const std::string_view rest = line.rest();
    const char first = rest[rest.find_first_not_of(" \t,;\"")];
    return first == '\r' || first == '\n';
}

inline bool starts_as_number(std::string_view field) {
    return field.find_first_of("0123456789+-.") == 0;
}

/// For ids that are numbers, what follows the first of them. Names may hold spaces, so for them it is the
/// first other separator outside quotes.
inline char separator_of(std::string_view text, bool names) {
    text = text.substr(0, text.find('{'));
    const std::size_t first = std::min<>(text.find_first_not_of(' '), text.size());
    if (!names) {
        const std::size_t next = text.find_first_not_of(' ', text.find_first_of(" \t,;", first));
        const std::size_t after_blanks = text.find_first_not_of(" \t", next);
        return after_blanks < text.size() && (text[after_blanks] == ',' || text[after_blanks] == ';')
                   ? text[after_blanks]
               : next < text.size() && text[next] == '\t' ? '\t'
                                                          : ' ';
    }
    for (const char separator : {'\t', ';', ','}) {
        bool quoted = false;
        for (std::size_t k = first; k < text.size() && (quoted || text.substr(k, 2) != " #"); ++k) {
            quoted = quoted != (text[k] == '"');
            if (!quoted && text[k] == separator) {
                return separator;
            }
        }
    }
    return ' ';
}

/// Without the empty ones at the end. A dictionary is one field.
inline std::vector<std::string> fields_of(line_reader line, char separator, bool names = false) {
    std::vector<std::string> fields;
    while (names && fields.size() < 2 ? !line.at_break() : line.has_field()) {
        if (line.at_dictionary()) {
            fields.emplace_back("{");
            break;
        }
        fields.emplace_back(line.field(separator));
    }
    while (!fields.empty() && fields.back().empty()) {
        fields.pop_back();
    }
    return fields;
}

} // namespace quadsparse::detail
