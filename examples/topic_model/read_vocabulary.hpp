#pragma once

// A vocabulary lists one word or phrase a line: in the order of the matrix's columns, or each with its
// column's id. gensim writes "id word count", after a line with the number of documents.

#include <quadsparse/io/record_reader.hpp>

namespace topics {

using fields = std::vector<std::string>;

/// The library's own reader takes care of gzip, byte-order marks and line ends.
inline std::vector<std::string> lines_in(const std::string& path) {
    std::ifstream file = quadsparse::detail::open_for_reading(path);
    quadsparse::detail::record_reader reader(file, path);
    std::vector<std::string> lines;
    while (reader.read_line([&](quadsparse::detail::line_reader& line) {
        lines.emplace_back(line.text());
        line.next_line();
    })) {
    }
    return lines;
}

/// Cuts each line at any of the separators.
inline std::vector<fields> split(const std::vector<std::string>& lines, const char* separators) {
    std::vector<fields> all;
    for (const std::string& line : lines) {
        all.emplace_back();
        for (std::size_t first = 0, last = 0;
             (first = line.find_first_not_of(separators, last)) < line.size();) {
            last = line.find_first_of(separators, first);
            // A terminal would obey control characters.
            std::ranges::replace_if(
                all.back().emplace_back(line, first, last - first),
                [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
        }
    }
    return all;
}

/// A spreadsheet may have saved 7 as 7.0 or 7E+00.
inline std::optional<std::size_t> whole_number(const std::string& field) {
    double number = 0;
    std::size_t whole = 0;
    return quadsparse::detail::parse_whole(field, number) && quadsparse::detail::exact_cast(number, whole)
               ? std::optional(whole)
               : std::nullopt;
}

/// Takes off the quotes that a spreadsheet puts around a cell, which may span several fields.
inline void unquote(fields& line) {
    for (auto open = line.begin(); open != line.end(); ++open) {
        const auto close =
            std::find_if(open, line.end(), [](const std::string& field) { return field.ends_with('"'); });
        if (open->size() > 1 && open->starts_with('"') && close != line.end()) {
            close->pop_back();
            open->erase(0, 1);
        }
    }
}

inline std::string phrase_of(const fields& line) {
    std::string phrase;
    for (const std::string& word : line) {
        phrase += (phrase.empty() ? "" : " ") + word;
    }
    return phrase;
}

/// The words in the order of their ids, if these run from 0 or from 1 with no gap and no repeat.
inline std::optional<std::vector<std::string>>
in_order(std::vector<std::pair<std::size_t, std::string>> by_id) {
    std::ranges::sort(by_id);
    std::vector<std::string> words;
    for (const auto& [id, word] : by_id) {
        if (by_id.front().first > 1 || id != by_id.front().first + words.size()) {
            return std::nullopt;
        }
        words.push_back(word);
    }
    return words;
}

/// For lines "id word", "id word count" or "word id", below at most one heading. Otherwise nothing.
inline std::optional<std::vector<std::string>> words_with_ids(std::vector<fields> lines,
                                                              const std::string& path) {
    std::erase(lines, fields());
    std::ranges::for_each(lines, unquote);
    const auto starts_with_id = [](const fields& line) {
        return line.size() > 1 && whole_number(line.front());
    };
    const auto ends_in_number = [](const fields& line) {
        return line.size() > 1 && whole_number(line.back());
    };
    if (lines.size() > 2 && !starts_with_id(lines.front()) && !ends_in_number(lines.front())) {
        lines.erase(lines.begin());
    }
    const bool ids_first = std::ranges::all_of(lines, starts_with_id);
    if (!ids_first && 2 * std::ranges::count_if(lines, starts_with_id) > std::ssize(lines)) {
        throw quadsparse::parse_error(path, 0,
                                      "most lines start with an id, but not \"" +
                                          phrase_of(*std::ranges::find_if_not(lines, starts_with_id)) + '"');
    }
    if (lines.empty() || (!ids_first && !std::ranges::all_of(lines, ends_in_number))) {
        return std::nullopt;
    }
    const bool counted = ids_first && std::ranges::all_of(lines, [&](const fields& line) {
                             return line.size() > 2 && ends_in_number(line);
                         });
    std::vector<std::pair<std::size_t, std::string>> by_id;
    by_id.reserve(lines.size());
    for (const fields& line : lines) {
        by_id.emplace_back(
            *whole_number(ids_first ? line.front() : line.back()),
            phrase_of({line.begin() + (ids_first ? 1 : 0), line.end() - (counted || !ids_first ? 1 : 0)}));
    }
    auto words = in_order(std::move(by_id));
    // A number after a word may be its count, but one before it can only be an id.
    if (!words && ids_first) {
        throw quadsparse::parse_error(
            path, 0,
            "each line starts with an id, but the ids do not run from 0 or 1 with no gap and no repeat");
    }
    return words;
}

/// An empty line stands for a column only where the count needs it.
inline std::vector<std::string> words_by_line(const std::vector<fields>& lines, std::size_t columns) {
    std::vector<std::string> words(lines.size());
    std::ranges::transform(lines, words.begin(), phrase_of);
    while (words.size() > columns && words.back().empty()) {
        words.pop_back();
    }
    if (words.size() != columns) {
        std::erase(words, "");
    }
    return words;
}

inline std::vector<std::string> read_vocabulary(const std::string& path, std::size_t columns) {
    const std::vector<std::string> text = lines_in(path);
    const std::vector<fields> lines = split(text, " \t");
    std::optional<std::vector<std::string>> words = words_with_ids(lines, path);
    for (const char* const separator : {",", ";"}) {
        words = words ? words : words_with_ids(split(text, separator), path);
    }
    if (!words) {
        words = words_by_line(lines, columns);
    }
    if (words->size() != columns) {
        throw quadsparse::parse_error(path, 0,
                                      "there are " + std::to_string(words->size()) +
                                          " words, but the matrix has " + std::to_string(columns) +
                                          " columns; its rows must be the documents");
    }
    return *words;
}

} // namespace topics
