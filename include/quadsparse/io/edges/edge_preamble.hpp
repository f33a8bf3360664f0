#pragma once

// Lines at the top of an edge list that are neither its header nor an edge.

#include <quadsparse/io/edges/edge_fields.hpp>
#include <quadsparse/io/edges/edge_header.hpp>

namespace quadsparse::detail {

/// Throws line_error at the start of a DIMACS file: comments that start with c, and then "p sp 3 2".
inline void refuse_dimacs(line_reader line) {
    while (!line.done() && (line_reader(line).at_line_end() || line_reader(line).word() == "c")) {
        line.next_line();
    }
    if (std::int64_t count = 0; !line.done() && line.word() == "p" && !starts_as_number(line.word()) &&
                                parse_whole(line.word(), count) && parse_whole(line.word(), count)) {
        fail<line_error>("this is a DIMACS file, and no plain edge list; keep only the lines that start with "
                         "a or e, without that letter");
    }
}

/// Whether the line is a title, since a header follows it before any edge does.
inline bool is_title(line_reader line, const edge_list_options& options) {
    constexpr int lines_seen = 8;
    const bool names = options.original_names != nullptr;
    const auto numbers_in = [](const std::vector<std::string>& fields) {
        return std::ranges::count_if(fields, starts_as_number);
    };
    const std::vector<std::string> own = fields_of(line, separator_of(line.text(), true));
    if (!names && own.size() > 1 && starts_as_number(own[0]) && starts_as_number(own[1])) {
        return false;
    }
    bool stands_apart = own.size() == 1;
    line.next_line();
    for (int seen = 0; seen < lines_seen && !line.done(); ++seen, line.next_line()) {
        if (!line.has_field() || is_empty_row(line)) {
            stands_apart = true;
            continue;
        }
        const edge_header later(fields_of(line, separator_of(line.text(), true)), options);
        const std::size_t width = later.names().size();
        if (numbers_in(later.names()) > 1) {
            return false;
        }
        if (numbers_in(later.names()) == 0 && width > 1 &&
            (names ? later.names_direction() && (stands_apart || width != own.size())
                   : later.names_ids() || (stands_apart && width != own.size()))) {
            return true;
        }
    }
    return false;
}

/// A first line that may give sizes, as "rows columns edges" or as "nodes edges".
class size_line {
public:
    size_line() = default;

    size_line(line_reader line, char separator) : text_(trimmed(line.text())) {
        const std::vector<std::string> fields = fields_of(line, separator);
        const std::size_t width = fields.size();
        if ((width != 2 && width != 3) || !parse_whole(fields[0], rows_) ||
            !parse_whole(fields[width - 2], cols_) || !parse_whole(fields[width - 1], edges_)) {
            edges_ = 0;
            return;
        }
        // With fewer edges, an ordinary first edge would too often fit by chance.
        least_edges_ = width == 2 ? 3 : rows_ == cols_ ? 2 : 10;
        for (line.next_line(); !line.done() && !line.has_field(); line.next_line()) {
        }
        is_of_another_width_ = !line.done() && fields_of(line, separator).size() == 5 - width &&
                               rows_ == cols_ && rows_ > 1 && edges_ > 0;
    }

    /// Whether it has a weight and the next line has none, or the other way round.
    [[nodiscard]] bool is_of_another_width() const { return is_of_another_width_; }

    /// Whether it gives the sizes of the other edges. The ids start with its own.
    template <integer Id>
    [[nodiscard]] bool describes(const std::vector<Id>& sources, const std::vector<Id>& targets) const {
        const auto reach_at_most = [](const std::vector<Id>& ids, std::int64_t last) {
            return std::cmp_less_equal(*std::max_element(ids.begin() + 1, ids.end()), last);
        };
        return edges_ >= least_edges_ && edges_ == std::ssize(sources) - 1 && reach_at_most(sources, rows_) &&
               reach_at_most(targets, cols_);
    }

    [[nodiscard]] std::string doubt() const {
        return join(quote(text_),
                    " may be a line of sizes or an edge; if it gives sizes, put # before it, and "
                    "if it is an edge, put a header such as \"source target weight\" above it");
    }

private:
    std::string text_;
    std::int64_t rows_ = 0;
    std::int64_t cols_ = 0;
    std::int64_t edges_ = 0;
    std::int64_t least_edges_ = 1;
    bool is_of_another_width_ = false;
};

} // namespace quadsparse::detail
