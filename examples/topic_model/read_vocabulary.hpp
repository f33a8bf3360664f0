#pragma once

// A vocabulary lists one word or phrase a line: in the order of the matrix's columns, or each with its
// column's id. gensim writes "id word count", after a line with the number of documents.

#include <quadsparse/core/errors.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#if defined(QUADSPARSE_WITH_ZLIB)
#include <memory>
#include <zlib.h>
#endif

namespace topics {

/// The bytes of a file, plain or gzip, without a byte-order mark.
inline std::string text_in(const std::string& path) {
    std::string text;
#if defined(QUADSPARSE_WITH_ZLIB)
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
    std::vector<char> block(1U << 16U);
    for (int size = 0; file && (size = gzread(file.get(), block.data(), 1U << 16U)) > 0;) {
        text.append(block.begin(), block.begin() + size);
    }
    int status = Z_ERRNO;
    const bool whole = file && (gzerror(file.get(), &status), status == Z_OK);
#else
    std::ifstream file(path, std::ios::binary);
    const bool whole = file && !std::filesystem::is_directory(path);
    text = (std::ostringstream() << file.rdbuf()).str();
#endif
    if (!whole) {
        throw quadsparse::parse_error(path, 0, "cannot read the file");
    }
    if (text.find('\0') != std::string::npos) {
        throw quadsparse::parse_error(path, 0, "this is binary or UTF-16; save the vocabulary as UTF-8 text");
    }
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

using fields = std::vector<std::string>;

/// Cuts each line at any of the separators. Lines end in LF, CRLF or CR.
inline std::vector<fields> split_lines(const std::string& text, std::string_view separators) {
    std::vector<fields> lines(1);
    bool in_field = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool line_end = c == '\n' || c == '\r';
        if (line_end && !(c == '\r' && text[i + 1] == '\n')) {
            lines.emplace_back();
        }
        const bool kept = !line_end && separators.find(c) == std::string_view::npos;
        if (kept) {
            // A terminal would obey control characters.
            const bool control = static_cast<unsigned char>(c) < ' ' || c == 0x7F;
            (in_field ? lines.back().back() : lines.back().emplace_back()) += control ? '?' : c;
        }
        in_field = kept;
    }
    return lines;
}

/// A spreadsheet may have saved 7 as 7.0 or 7E+00.
inline std::optional<std::size_t> whole_number(const std::string& field) {
    char* end = nullptr;
    const double number = std::strtod(field.c_str(), &end);
    const bool whole = !field.empty() && field[0] >= '0' && field[0] <= '9' && *end == '\0' &&
                       number < 1e15 && std::trunc(number) == number;
    return whole ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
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
    std::string text = text_in(path);
    text.erase(text.size() - (text.ends_with("\r\n")                         ? 2
                              : text.ends_with('\n') || text.ends_with('\r') ? 1
                                                                             : 0));
    const std::vector<fields> lines = split_lines(text, " \t");
    std::optional<std::vector<std::string>> words = words_with_ids(lines, path);
    for (const char* const separator : {",", ";"}) {
        words = words ? words : words_with_ids(split_lines(text, separator), path);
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
