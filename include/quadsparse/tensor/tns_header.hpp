#pragma once

// A FROSTT file has no header, but other programs write one: the order, the extents and the number of
// entries.
//
//   SPLATT and others    ParTI     Tensor Toolbox
//   3 2                  3         sptensor
//   4 5 6                4 5 6     3
//                                  4 5 6
//                                  2

#include <quadsparse/io/market_header.hpp>

#include <optional>
#include <vector>

namespace quadsparse::detail {

/// How many words a line has before its end or a comment.
inline std::size_t words_in(line_reader line) {
    std::size_t count = 0;
    for (; !line.at_line_end(); ++count) {
        line.word();
    }
    return count;
}

/// What the first lines of a .tns file tell. A header shows only in the lines after it, so a few are read
/// ahead.
template <integer Index>
class tns_header {
public:
    struct kept_line {
        std::string text;
        std::int64_t number;
        std::size_t words;
    };

    explicit tns_header(record_reader& reader) {
        constexpr std::size_t lines_ahead = 3;
        const auto keep = [&](line_reader& line) {
            const std::string_view start = line.rest();
            const std::size_t words = words_in(line);
            const line_reader whole = line;
            line.next_line();
            if (words == 0 && first_entries.empty()) {
                read_comment(whole);
            } else if (words > 0 && !(first_entries.empty() && is_tag(whole))) {
                first_entries.push_back({std::string(start.substr(0, start.size() - line.rest().size())),
                                         reader.lines_read() + 1, words});
            }
        };
        while (first_entries.size() < lines_ahead && reader.read_line(keep)) {
        }
        if (!declared && first_entries.empty()) {
            reader.refuse(0, is_ours ? "the file is cut short: it has no entries"
                                     : "the file has no entries, so the order of the tensor is unknown");
        }
        if (!declared && starts_with_sizes()) {
            read_sizes(reader);
        } else if (!declared) {
            const std::size_t limit = std::min<std::size_t>(largest_of<Index>, PTRDIFF_MAX);
            extents.assign(first_entries[0].words - 1, static_cast<Index>(limit));
        }
    }

    /// Calls parse(line) on a kept line, so that an error names it.
    template <callable<line_reader&> Parse>
    static void parse_kept(const record_reader& reader, const kept_line& kept, const Parse& parse) {
        try {
            line_reader line(kept.text);
            parse(line);
        } catch (const line_error& error) {
            reader.refuse(kept.number, error.what());
        }
    }

    /// Whether the file gave the extents. Otherwise these are only the limits of the index type.
    bool declared = false;
    std::vector<Index> extents;
    std::optional<std::size_t> entries;
    /// Whether write_tns() made the file, whose last line is then a comment.
    bool is_ours = false;
    /// The lines that were read ahead, and are no header.
    std::vector<kept_line> first_entries;

private:
    void read_comment(line_reader line) {
        const std::string first = lower_case(line.word());
        if (first.ends_with("%matrixmarket")) {
            fail<line_error>("this is a Matrix Market file; read it with read_matrix_market");
        }
        const std::string subject =
            first == "#" && lower_case(line.word()) == "quadsparse" ? lower_case(line.word()) : "";
        if (subject == "entries") {
            is_ours = true;
            entries = line.index<std::size_t>("the number of entries");
        } else if (subject == "extents") {
            if (declared) {
                fail<line_error>("the extents are given twice");
            }
            read_extents(line);
        }
    }

    static bool is_tag(line_reader line) {
        const std::string word = lower_case(line.word());
        if (word == "tensor" || word == "ktensor" || word == "matrix") {
            fail<line_error>("this is a dense Tensor Toolbox file, a ", word, "; only an sptensor is read");
        }
        return word == "sptensor" && line.at_line_end();
    }

    void read_extents(line_reader& line) {
        declared = true;
        while (!line.at_line_end()) {
            extents.push_back(line.index<Index>("an extent"));
            if (!within(extents.back(), PTRDIFF_MAX)) {
                fail<line_error>("the extent ", extents.back(), " is negative or too large");
            }
        }
    }

    /// Entries all have one length, of two or more. So only lines of two words each are a tensor of order 1.
    [[nodiscard]] bool starts_with_sizes() const {
        const std::vector<kept_line>& lines = first_entries;
        return lines[0].words == 1 || (lines[0].words == 2 && lines.size() > 1 &&
                                       line_reader(lines[0].text).word() == std::to_string(lines[1].words) &&
                                       (lines[1].words != 2 || lines.back().words == 3));
    }

    void read_sizes(const record_reader& reader) {
        const auto take = [&](const auto& parse) {
            parse_kept(reader, first_entries.front(), parse);
            first_entries.erase(first_entries.begin());
        };
        const auto read_count = [&](line_reader& line) {
            entries = line.index<std::size_t>("the number of entries");
        };
        std::size_t order = 0;
        take([&](line_reader& line) {
            order = line.index<std::size_t>("the order");
            if (!line.at_line_end()) {
                read_count(line);
            }
            if (first_entries.size() < 2 || first_entries[1].words != order) {
                fail<line_error>("a line of one number gives the order, here ", order,
                                 ", but no line of so many extents follows");
            }
        });
        take([&](line_reader& line) { read_extents(line); });
        if (!entries && !first_entries.empty() && first_entries.front().words == 1) {
            take(read_count);
        }
    }
};

} // namespace quadsparse::detail
