#pragma once

// How an edge list is laid out, from its comments, any header, and its first edge.

#include <quadsparse/io/edges/edge_preamble.hpp>

namespace quadsparse::detail {

struct edge_format {
    /// A space stands for any blanks.
    char separator = ' ';
    /// Never empty.
    std::vector<edge_column> columns;
    /// How many of them reach to the last that is not skipped.
    std::size_t needed = 0;
    bool has_header = false;
    /// What KONECT's first two lines say.
    bool symmetric = false;
    bool has_parallel_edges = false;
    bool bipartite = false;
    std::array<std::int64_t, 2> sides{};
    /// The first edge, unless a header vouches for it.
    size_line first_line;
};

/// Where lines start with a name or a label, "#python,alice" may be an edge.
QUADSPARSE_NOINLINE inline void check_comment(line_reader line, char separator) {
    const std::string_view text = trimmed(line.text());
    if (text.size() > 1 && text.find_first_of(" \t#%", 1) != 1 &&
        text.find(separator) != std::string_view::npos) {
        fail<line_error>(quote(text), " may be a comment or an edge; put a field that starts so in quotes, "
                                      "and a space after a comment's mark");
    }
}

/// Takes the lines of an edge list in turn, up to its first edge.
class edge_format_finder {
public:
    explicit edge_format_finder(const edge_list_options& options)
        : options_(options), names_(options.original_names != nullptr) {}

    /// Returns the format if the line is the first edge.
    std::optional<edge_format> take(line_reader line) {
        ++lines_;
        if (line_reader rest = line; rest.at_line_end()) {
            if (header_ && header_separator_ != ' ' &&
                (names_ || header_->columns()[0] == edge_column::skipped)) {
                check_comment(rest, header_separator_);
            }
            take_comment(rest);
        } else if (!is_empty_row(line) && lower_case(line.text().substr(0, 4)) != "sep=" &&
                   (header_ || !take_preamble(line))) {
            return format_of(line);
        }
        return std::nullopt;
    }

    /// For a file with no edge, whose one line of words may be anything.
    [[noreturn]] void refuse_empty() const {
        if (header_ && !header_->names_ids()) {
            header_->refuse("that this is an edge list, and no edge follows",
                            "if they are nodes, read them with {.original_names = &names}");
        }
        fail<line_error>("the file has no edges");
    }

private:
    void take_comment(line_reader line) {
        const std::string_view text = line.text();
        const std::string lower =
            lower_case(text.substr(std::min<>(text.find_first_not_of("#% \t"), text.size()), 64));
        if (lower.starts_with("matrixmarket matrix") || lower.starts_with("matrixmarket vector") ||
            text.starts_with("%%MatrixMarket")) {
            fail<line_error>("this is a Matrix Market file; read it with read_matrix_market");
        }
        if (lower.starts_with("type: ") && lower.ends_with(" matrix")) {
            fail<line_error>("this is a matrix in Octave's text format; save it as Matrix Market");
        }
        if (text.starts_with('%') && take_konect_line(lower + "\n")) {
            return;
        }
        // "# Columns: source target"
        const std::size_t colon = text.find(": ");
        line.skip(colon < text.find_first_of(",;\t")
                      ? colon + 2
                      : std::min<>(text.find_first_not_of("#% "), text.size()));
        try {
            const char separator = separator_of(line.text(), true);
            edge_header header(fields_of(line, separator), options_);
            // A sentence may have the word "weight" too.
            const bool is_list =
                separator != ' ' && std::ranges::none_of(header.names(), [](const std::string& name) {
                    return name.find(' ') != std::string::npos;
                });
            if (header.names_ids() || (is_list && (header.names_weight() || header.names_time())) ||
                lower.ends_with(" timestamp")) {
                comment_.emplace(std::move(header));
            }
        } catch (const line_error&) { // NOLINT(bugprone-empty-catch): it is then only a comment
        }
    }

    /// "% sym unweighted", and then "% edges rows columns".
    bool take_konect_line(const std::string& text) {
        line_reader line(text);
        const std::string kind(line.word());
        const std::string weights(line.word());
        const std::string_view third = line.word();
        if (lines_ == konect_line_ + 1 && format_.bipartite) {
            return parse_whole(weights, format_.sides[0]) && parse_whole(third, format_.sides[1]);
        }
        if (!lists(" sym asym bip ", kind) || !third.empty()) {
            return false;
        }
        konect_line_ = lines_;
        format_.symmetric = kind == "sym";
        format_.bipartite = kind == "bip";
        format_.has_parallel_edges = weights.starts_with("multi") || lists(" positive dynamic ", weights);
        return true;
    }

    /// Returns whether the line is a title or a header.
    bool take_preamble(line_reader line) {
        const std::string_view text = line.text();
        const std::size_t first = text.find_first_not_of(" \t");
        if (text[first] == '<' &&
            (!names_ || (text.ends_with('>') && text.find("://") == std::string_view::npos) ||
             text.find_first_of("!?") == first + 1)) {
            fail<line_error>("this is HTML or XML, such as the error page of a download, and no edge list");
        }
        refuse_dimacs(line);
        if (is_title(line, options_)) {
            return true;
        }
        const char separator = separator_of(text, true);
        edge_header header(fields_of(line, separator, names_), options_);
        const std::vector<std::string>& names = header.names();
        const std::size_t unnamed = !names.empty() && names[0].empty() ? 1 : 0;
        const auto is_word = [&](std::size_t k) {
            return k >= names.size() || !(starts_as_number(names[k]) || names[k].starts_with('#'));
        };
        const bool has_words = is_word(unnamed) && is_word(unnamed + 1);
        if (names_ ? !is_header_of_names(header, line, separator) : !has_words && !header.names_ids()) {
            return false;
        }
        header_separator_ = separator;
        header_.emplace(std::move(header));
        return true;
    }

    /// Among names, only usual ones mark a header: u or node1 only if no later line has such a node.
    static bool is_header_of_names(const edge_header& header, line_reader line, char separator) {
        if (header.names_direction() || header.names_weight()) {
            return true;
        }
        if (!header.names_ids() && !header.starts_with_numbered_pair()) {
            return false;
        }
        const std::vector<std::string>& names = header.names();
        constexpr int lines_seen = 100;
        line.next_line();
        for (int seen = 0; seen < lines_seen && !line.done() && names.size() > 1; ++seen, line.next_line()) {
            for (std::size_t k = 0; k < 2 && line.has_field(); ++k) {
                if (const std::string_view field = line.field(separator);
                    field == names[0] || field == names[1] ||
                    (header.starts_with_numbered_pair() &&
                     field.starts_with(names[0].substr(0, names[0].size() - 1)))) {
                    return false;
                }
            }
        }
        return true;
    }

    edge_format format_of(line_reader line) {
        using enum edge_column;
        char separator = header_ && header_separator_ != ' ' &&
                                 line.text().find(header_separator_) != std::string_view::npos
                             ? header_separator_
                             : separator_of(line.text(), names_);
        std::vector<std::string> fields = fields_of(line, separator, names_);
        if (separator == '\t' && !header_ && is_typed_with_tabs(fields)) {
            separator = ' ';
            fields = fields_of(line, separator, names_);
        }
        const bool has_dictionary = fields.size() == 3 && fields[2] == "{";
        format_.separator = separator;
        format_.has_header = true;
        if (header_) {
            format_.columns = columns_under(*header_, fields, line);
        } else if (comment_ && has_fields(line, separator, fields.size(), comment_->names().size()) &&
                   !has_dictionary) {
            format_.columns = comment_->columns();
        } else if (!options_.source_column.empty() || !options_.target_column.empty() ||
                   (!options_.weight_column.empty() && !has_dictionary)) {
            fail<line_error>("an option names a column, but the file has no header with that name");
        } else {
            format_.has_header = false;
            format_.first_line = names_ || konect_line_ > 0 ? size_line() : size_line(line, separator);
            if (format_.first_line.is_of_another_width() && !options_.ignore_weights) {
                fail<line_error>(format_.first_line.doubt());
            }
            const bool is_reversed = comment_ && comment_->names().size() == 2 && comment_->names_ids() &&
                                     comment_->columns()[0] == target;
            format_.columns = is_reversed ? std::vector{target, source} : std::vector{source, target};
            if (fields.size() > 2 && !fields[2].empty() && !options_.ignore_weights) {
                format_.columns.push_back(has_dictionary ? attributes : weight);
            }
        }
        for (std::size_t k = 0; k < format_.columns.size(); ++k) {
            format_.needed = format_.columns[k] == skipped ? format_.needed : k + 1;
        }
        return std::move(format_);
    }

    /// The last of them may be empty.
    static bool has_fields(line_reader line, char separator, std::size_t filled, std::size_t wanted) {
        return filled == wanted || (separator != ' ' && filled < wanted &&
                                    as_size(std::ranges::count(line.text(), separator)) + 1 >= wanted);
    }

    /// Tabs that only line the ids up, or that stand beside spaces between numbers.
    [[nodiscard]] bool is_typed_with_tabs(const std::vector<std::string>& fields) const {
        return fields.size() > 1 && (fields[0].empty() || fields[1].empty() ||
                                     (!names_ && fields[1].find(' ') != std::string::npos));
    }

    [[nodiscard]] std::vector<edge_column>
    columns_under(const edge_header& header, const std::vector<std::string>& fields, line_reader line) const {
        const std::size_t named = header.names().size();
        // Such a line is a title, or has names of several words.
        if (fields.size() == 2 && named != 2 && header_separator_ == ' ' && options_.source_column.empty() &&
            !header.names_weight()) {
            return {edge_column::source, edge_column::target};
        }
        std::vector<edge_column> columns = header.columns();
        if (fields.size() == named + 1 && fields.back() == "{") {
            columns.push_back(options_.ignore_weights ? edge_column::skipped : edge_column::attributes);
        } else if (fields.size() == named + 1 && has_row_names(line)) {
            columns.insert(columns.begin(), edge_column::skipped);
        } else if (fields.size() > named && !options_.ignore_weights && !options_.ignore_further_columns) {
            header.refuse(join("what the ", fields.size(), " fields of this line are"),
                          "give each column a name");
        }
        return columns;
    }

    /// R writes a name before each row, and none above those: in quotes, or counting from 1 in its own layout
    /// with blanks.
    [[nodiscard]] bool has_row_names(line_reader line) const {
        constexpr std::int64_t lines_seen = 100;
        if (line.text().starts_with('"') || format_.separator == ',' || format_.separator == ';') {
            return line.text().starts_with('"');
        }
        for (std::int64_t row = 1;
             row <= lines_seen && !line.done() && line.has_field() && !is_empty_row(line);
             ++row, line.next_line()) {
            if (line.field(format_.separator) != join(row)) {
                return false;
            }
        }
        return true;
    }

    const edge_list_options& options_;
    bool names_;
    edge_format format_;
    std::optional<edge_header> header_;
    char header_separator_ = ' ';
    /// The last comment that reads as a header.
    std::optional<edge_header> comment_;
    std::int64_t lines_ = 0;
    std::int64_t konect_line_ = 0;
};

} // namespace quadsparse::detail
