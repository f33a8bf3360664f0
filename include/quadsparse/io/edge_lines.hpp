#pragma once

// The lines of an edge list. Its first edge sets the separator, and whether edges have weights.

#include <quadsparse/io/market_entries.hpp>

#include <functional>

namespace quadsparse {

/// How read_edge_list() takes a file.
struct edge_list_options {
    /// Adds each edge the other way too, unless the file lists it so. A loop stays single.
    bool mirror = false;
    /// Takes every weight as 1, and reads nothing after the two ids.
    bool ignore_weights = false;
    /// Reads nothing after the weight.
    bool ignore_further_columns = false;
    /// If set, the nodes are numbered from 0 in the order of their ids, and this receives the id of each.
    std::vector<std::int64_t>* original_ids = nullptr;
    /// Takes a weight such as 1,250 as 1.25. Where the comma cannot mean thousands, this is not needed.
    bool decimal_comma = false;
    /// Called on the calling thread after each mebibyte or so, with the edges read and 0. It may throw, to
    /// cancel.
    std::function<void(std::int64_t, std::int64_t)> progress = nullptr;
};

namespace detail {

/// pandas starts each line with a number of its own, in a column with no name.
enum class edge_column : std::uint8_t { source, target, weight, unnamed, other };

struct edge_format {
    char separator = ' ';
    bool weighted = false;
    /// Only where a header does not start with the source and the target.
    std::vector<edge_column> columns = {};
};

/// What follows the first field of a line.
inline char separator_of(std::string_view line) {
    line = line.substr(0, line.find_first_of("\r\n"));
    const bool quoted = line.starts_with('"') || line.starts_with('\'');
    const std::size_t end = quoted ? line.find(line[0], 1) + 1 : line.find_first_of(" \t,;");
    const std::size_t next = line.find_first_not_of(" \t", end);
    return next < line.size() && (line[next] == ',' || line[next] == ';') ? line[next] : ' ';
}

/// Whether the line holds nothing but separators, as a spreadsheet saves an empty row.
inline bool is_empty_row(line_reader line) {
    const std::string_view rest = line.rest();
    const char first = rest[rest.find_first_not_of(" \t,;\"")];
    return first == '\r' || first == '\n';
}

/// A header has no word that starts as a number does, among its first two.
inline bool is_header(std::string_view line) {
    line = line.substr(0, line.find_first_of("\r\n"));
    const std::size_t first = line.find_first_not_of(" \t,;\"'");
    const std::size_t second = line.find_first_not_of(
        " \t,;\"'", line.find_first_of(line.find_first_of(",;\t") < line.size() ? ",;\t" : " ", first));
    const auto is_name = [&](std::size_t place) {
        return place >= line.size() ||
               std::string_view("0123456789+-.").find(line[place]) == std::string_view::npos;
    };
    return is_name(first) && is_name(second);
}

/// The columns that a header names, or none if they stand in the usual order or have names of their own.
inline std::vector<edge_column> columns_in(line_reader header) {
    using enum edge_column;
    const std::string_view text = header.rest().substr(0, header.rest().find_first_of("\r\n"));
    const std::size_t mark = text.find_first_of(",;\t");
    const char separator = mark < text.size() && text[mark] != '\t' ? text[mark] : ' ';
    std::vector<edge_column> columns;
    while (!header.at_line_end()) {
        const std::string name = lower_case(std::string(header.field(separator)));
        columns.push_back(name == "source" || name == "src" || name == "from"        ? source
                          : name == "target" || name == "dst" || name == "to"        ? target
                          : name == "weight" || name == "value" || name == "weights" ? weight
                          : name.empty()                                             ? unnamed
                                                                                     : other);
    }
    if (std::ranges::count(columns, source) == 1 && std::ranges::count(columns, target) == 1) {
        const auto weights = std::ranges::find(columns, weight);
        if (columns[0] != source || columns[1] != target ||
            (weights != columns.end() && weights != columns.begin() + 2)) {
            return columns;
        }
    } else if (columns.size() > 2 && columns[0] == unnamed) {
        return columns.size() > 3 ? std::vector{unnamed, source, target, weight}
                                  : std::vector{unnamed, source, target};
    }
    return {};
}

inline edge_format format_of(line_reader line, std::vector<edge_column> columns) {
    edge_format format{separator_of(line.rest()), false, std::move(columns)};
    line.field(format.separator);
    line.field(format.separator);
    format.weighted =
        !format.columns.empty() || (!line.at_line_end() && !line.field(format.separator).empty());
    return format;
}

template <integer Id>
QUADSPARSE_INLINE Id read_id(line_reader& line, char separator, const char* what, bool renumbered) {
    std::int64_t id = 0;
    if (!line.plain_field(separator, id)) {
        const std::string_view text = line.at_line_end() ? "" : line.field(separator);
        if (text.empty()) {
            fail<line_error>(what, " is missing");
        }
        id = parse_unusual<std::int64_t>(text, what);
        // A spreadsheet shows a long id as 1.23457E+11, and saves what it shows.
        if (text.find_first_of("eE") < 10 && id >= 100'000'000'000) {
            fail<line_error>(what, " ", quote(text), " may have lost digits; save the ids as whole numbers");
        }
    }
    if (!renumbered && !within(id, std::numeric_limits<Id>::max())) {
        fail<line_error>(what, " ", id, " is outside 0 to ", std::numeric_limits<Id>::max() - 1,
                         "; renumber the nodes with {.original_ids = &ids}");
    }
    return static_cast<Id>(id);
}

template <real_number Real>
QUADSPARSE_NOINLINE Real unusual_weight(std::string_view field, bool decimal_comma) {
    if (field.empty()) {
        fail<line_error>("the weight is missing, but the first edge has one; read no weights with "
                         "{.ignore_weights = true}");
    }
    std::string text(field);
    if (const std::size_t comma = text.find(',');
        comma != std::string::npos && comma == text.rfind(',') && text.find('.') == std::string::npos) {
        const std::size_t digit = text.find_first_not_of("+-");
        if (!decimal_comma && comma + 4 == text.size() && comma > digit && comma - digit <= 3 &&
            text[digit] != '0') {
            fail<line_error>("the comma in the weight ", quote(field),
                             " may mean thousands; if it is a decimal comma, pass {.decimal_comma = true}");
        }
        text[comma] = '.';
    }
    try {
        return parse_unusual<Real>(text, "the weight");
    } catch (const line_error& error) {
        fail<line_error>(error.what(), "; if the third column is no weight, pass {.ignore_weights = true}");
    }
}

QUADSPARSE_NOINLINE inline void refuse_further_columns(line_reader& line, const edge_format& format) {
    while (!line.at_line_end()) {
        if (const std::string_view text = line.field(format.separator); !text.empty()) {
            fail<line_error>(
                "unexpected ", quote(text),
                format.weighted ? " after the weight; skip such columns with {.ignore_further_columns = true}"
                                : " after the two ids, since the first edge has no weight; read no weights "
                                  "with {.ignore_weights = true}");
        }
    }
}

template <number Value, integer Id>
QUADSPARSE_INLINE void read_column(edge_column kind, line_reader& line, char separator,
                                   const edge_list_options& options, market_entries<Value, Id>& edges) {
    if (kind == edge_column::source || kind == edge_column::target) {
        (kind == edge_column::source ? edges.rows : edges.cols)
            .push_back(read_id<Id>(line, separator, kind == edge_column::source ? "the source" : "the target",
                                   options.original_ids != nullptr));
    } else if (kind == edge_column::weight && !options.ignore_weights) {
        real_of<Value> weight{};
        edges.values.back() =
            line.plain_field(separator, weight)
                ? weight
                : unusual_weight<real_of<Value>>(line.at_line_end() ? "" : line.field(separator),
                                                 options.decimal_comma);
    } else if (kind != edge_column::other || options.ignore_weights || options.ignore_further_columns) {
        line.field(separator);
    } else {
        fail<line_error>("the header has a column that is no id and no weight; skip it with "
                         "{.ignore_further_columns = true}");
    }
}

template <number Value, integer Id>
QUADSPARSE_INLINE void read_edge(line_reader& line, const edge_format& format,
                                 const edge_list_options& options, market_entries<Value, Id>& edges) {
    if (const char first = line.rest()[0]; (first < '0' || first > '9') && is_empty_row(line)) {
        return line.next_line();
    }
    edges.values.push_back(Value{1});
    if (format.columns.empty()) {
        read_column(edge_column::source, line, format.separator, options, edges);
        read_column(edge_column::target, line, format.separator, options, edges);
        if (format.weighted && !options.ignore_weights) {
            read_column(edge_column::weight, line, format.separator, options, edges);
        }
    }
    for (const edge_column kind : format.columns) {
        read_column(kind, line, format.separator, options, edges);
    }
    if (!line.at_line_end() && !options.ignore_weights &&
        !(format.weighted && options.ignore_further_columns)) {
        refuse_further_columns(line, format);
    }
    line.next_line();
}

} // namespace detail
} // namespace quadsparse
