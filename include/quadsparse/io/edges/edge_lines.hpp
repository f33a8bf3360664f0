#pragma once

// The edges of an edge list, one a line.

#include <quadsparse/io/edges/edge_format.hpp>
#include <quadsparse/io/market_entries.hpp>

namespace quadsparse::detail {

/// Where ids are names, they count into `names`.
template <number Value, integer Id>
struct edge_batch : market_entries<Value, Id> {
    std::vector<std::string> names;
    /// Whether a weight has a decimal comma, and whether one reads like 1.500.
    bool has_comma = false;
    bool has_doubtful_point = false;
};

/// Whether a number has one to three digits, the mark, and three more.
inline bool may_have_thousands(std::string_view text, char mark) {
    if (text.size() < 5 || text[text.size() - 4] != mark) {
        return false;
    }
    const std::size_t digit = text.find_first_not_of("+-");
    return text[digit] > '0' && text.size() - digit <= 7 &&
           text.find_first_of("eEdD") == std::string_view::npos;
}

QUADSPARSE_NOINLINE inline std::int64_t unusual_id(std::string_view text, const char* what) {
    if (text.empty()) {
        fail<line_error>(what, " is missing");
    }
    if (may_have_thousands(text, '.') && starts_as_number(text)) {
        fail<line_error>("the point in ", what, " ", quote(text),
                         " may mean thousands; save the ids as whole numbers");
    }
    if (!starts_as_number(text) && !text.starts_with('#')) {
        fail<line_error>(what, " ", quote(text),
                         " is not a number; read names with {.original_names = &names}");
    }
    return parse_unusual_index<std::int64_t>(text, what);
}

template <integer Id>
QUADSPARSE_INLINE Id read_id(line_reader& line, char separator, const char* what, bool renumbered) {
    std::int64_t id = 0;
    if (!line.plain_field(separator, id)) {
        id = unusual_id(line.has_field() ? line.field(separator) : "", what);
    }
    if (!renumbered && !within(id, largest_of<Id>)) {
        fail<line_error>(what, " ", id, " is outside 0 to ", largest_of<Id> - 1,
                         "; renumber the nodes with {.original_ids = &ids}");
    }
    return static_cast<Id>(id);
}

/// Returns its place in `names`.
QUADSPARSE_NOINLINE inline std::size_t read_name(line_reader& line, char separator, const char* what,
                                                 std::vector<std::string>& names) {
    if (line.at_spreadsheet_error()) {
        fail<line_error>(what, " ", quote(line.field(separator)), " is a spreadsheet's error");
    }
    names.push_back(line.unquoted_field(separator));
    if (names.back().empty()) {
        fail<line_error>(what, " is missing");
    }
    return names.size() - 1;
}

template <real_number Real>
QUADSPARSE_NOINLINE Real unusual_weight(std::string_view field, bool decimal_comma) {
    if (field.empty()) {
        fail<line_error>("the weight is missing; read no weights with "
                         "{.ignore_weights = true}");
    }
    std::string text(field);
    if (const std::size_t comma = text.find(',');
        comma != std::string::npos && comma == text.rfind(',') && text.find('.') == std::string::npos) {
        if (!decimal_comma && may_have_thousands(field, ',')) {
            fail<line_error>("the comma in the weight ", quote(field),
                             " may mean thousands; if it is a decimal comma, pass {.decimal_comma = true}");
        }
        text[comma] = '.';
    }
    try {
        return parse_unusual<Real>(text, "the weight");
    } catch (const line_error& error) {
        fail<line_error>(error.what(), "; if that column is no weight, pass {.ignore_weights = true}");
    }
}

template <number Value, integer Id>
QUADSPARSE_INLINE real_of<Value> read_weight(line_reader& line, char separator, bool decimal_comma,
                                             edge_batch<Value, Id>& edges) {
    const char* const start = line.rest().data();
    real_of<Value> weight{};
    std::string_view text;
    if (line.plain_field(separator, weight)) {
        const char* const end = line.rest().data();
        text = {start, end[-1] == separator ? end - 1 : end};
        text = text.front() == ' ' || text.back() == ' ' ? trimmed(text) : text;
    } else {
        text = line.has_field() ? line.field(separator) : "";
        weight = unusual_weight<real_of<Value>>(text, decimal_comma);
        edges.has_comma = edges.has_comma || text.find(',') != std::string_view::npos;
    }
    edges.has_doubtful_point = edges.has_doubtful_point || may_have_thousands(text, '.');
    return weight;
}

/// The value of one key in a Python dictionary such as {'weight': 2.5, 'color': 'red'}, or else "1".
QUADSPARSE_NOINLINE inline std::string_view read_attribute(line_reader& line, std::string_view key) {
    if (!line.at_dictionary()) {
        fail<line_error>("the attributes in braces are missing, but the first edge has them");
    }
    const std::string_view text = line.text();
    std::string_view value = "1";
    std::size_t item = text.find('{') + 1;
    for (std::size_t k = item, depth = 1; k < text.size(); ++k) {
        const char c = text[k];
        if (c == '\'' || c == '"') {
            for (++k; k < text.size() && text[k] != c; k += text[k] == '\\' ? 2U : 1U) {
            }
        }
        depth =
            depth + (c == '{' || c == '[' || c == '(' ? 1 : 0) - (c == '}' || c == ']' || c == ')' ? 1 : 0);
        if (depth > (c == ',' ? 1 : 0)) {
            continue;
        }
        const std::string_view pair = trimmed(text.substr(item, k - item));
        const std::size_t colon = pair.find(':');
        if (colon == key.size() + 2 && lower_case(pair.substr(1, key.size())) == lower_case(key)) {
            value = trimmed(pair.substr(colon + 1));
            // NumPy 2 prints np.float64(2.5).
            const std::size_t inside = value.find_last_of('(') + 1;
            value = value.substr(inside, value.find(')') - inside);
        }
        item = k + 1;
        if (depth == 0) {
            line.skip(item);
            return value;
        }
    }
    fail<line_error>("the attributes ", quote(text), " have no closing brace");
}

QUADSPARSE_NOINLINE inline void finish_edge(line_reader& line, const edge_format& format,
                                            const edge_list_options& options) {
    const bool weighted = format.columns.size() > 2;
    if (options.ignore_weights || (options.ignore_further_columns && (weighted || format.has_header))) {
        return;
    }
    for (std::size_t k = format.needed; k < format.columns.size() && !line.at_break(); ++k) {
        line.field(format.separator);
    }
    while (line.has_field()) {
        if (const std::string_view text = line.field(format.separator); !text.empty()) {
            fail<line_error>(
                "unexpected ", quote(text),
                format.has_header ? " after the columns that the header names"
                : weighted ? " after the weight; skip such columns with {.ignore_further_columns = true}"
                           : " after the two ids, since the first edge has no weight; read no weights "
                             "with {.ignore_weights = true}");
        }
    }
}

/// A line that was added by hand to a file with tabs may have spaces.
QUADSPARSE_INLINE char separator_in(const line_reader& line, const edge_format& format) {
    if (format.separator != '\t' || format.has_header) {
        return format.separator;
    }
    const char* next = line.rest().data();
    while (*next > ' ') {
        ++next;
    }
    return *next == '\t' || line.text().find('\t') != std::string_view::npos ? '\t' : ' ';
}

/// Also takes comments and empty lines.
template <number Value, integer Id>
QUADSPARSE_INLINE void read_edge(line_reader& line, const edge_format& format,
                                 const edge_list_options& options, edge_batch<Value, Id>& edges) {
    using real = real_of<Value>;
    const bool names = options.original_names != nullptr;
    if (const char first = line.rest()[0]; first < '0' || first > '9') {
        const bool is_comment = line_reader(line).at_line_end();
        if (is_comment && (names || (format.columns[0] == edge_column::skipped && format.separator != ' '))) {
            check_comment(line, format.separator);
        }
        if (is_comment || is_empty_row(line)) {
            return line.next_line();
        }
    }
    const char separator = separator_in(line, format);
    real weight{1};
    for (const edge_column kind : std::span(format.columns.data(), format.needed)) {
        if (kind == edge_column::source || kind == edge_column::target) {
            const char* const what = kind == edge_column::source ? "the source" : "the target";
            const Id id = names ? static_cast<Id>(read_name(line, separator, what, edges.names))
                                : read_id<Id>(line, separator, what, options.original_ids != nullptr);
            (kind == edge_column::source ? edges.rows : edges.cols).push_back(id);
        } else if (kind == edge_column::skipped) {
            line.field(separator);
        } else if (kind == edge_column::attributes) {
            weight = unusual_weight<real>(read_attribute(line, options.weight_column.empty()
                                                                   ? "weight"
                                                                   : std::string_view(options.weight_column)),
                                          false);
        } else {
            weight = read_weight(line, separator, options.decimal_comma, edges);
        }
    }
    edges.values.push_back(weight);
    if (!line.at_break()) {
        finish_edge(line, format, options);
    }
    line.next_line();
}

} // namespace quadsparse::detail
