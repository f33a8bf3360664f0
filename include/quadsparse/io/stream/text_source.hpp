#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/io/stream/byte_source.hpp>
#include <quadsparse/io/stream/foreign_files.hpp>

#include <string>
#include <string_view>

namespace quadsparse::detail {

/// Thrown by code that knows a cause but not the line. Whoever counts lines turns it into a parse_error.
class line_error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Cuts a text file into blocks of whole lines, which threads can parse apart.
/// Every block ends in a line end.
class text_source {
public:
    static constexpr std::size_t max_line_length = std::size_t{1} << 20;

    text_source(std::istream& stream, std::string name) : bytes_(stream, std::move(name)) {}

    [[nodiscard]] const std::string& name() const { return bytes_.name(); }

    /// The file's last line, if it has no end of its own. It is known once the last block has been read.
    [[nodiscard]] std::string_view unended_line() const { return unended_line_; }

    /// The next block, kept in `storage`; empty at the end. Throws line_error if its first line is too long.
    std::string_view next_block(buffer<char>& storage) {
        storage.resize(block_size + 1);
        const std::size_t carried = carry_.copy(storage.data(), carry_.size());
        std::string_view text(
            storage.data(), carried + bytes_.read(std::span(storage).subspan(carried, block_size - carried)));
        carry_.clear();
        const bool last = text.size() < block_size;
        if (std::exchange(at_start_, false)) {
            text = checked_start(text);
        }
        if (last) {
            if (text.empty() || text.back() == '\n' || text.back() == '\r') {
                return text;
            }
            unended_line_ = text.substr(text.find_last_of("\r\n") + 1);
            storage[static_cast<std::size_t>(text.data() - storage.data()) + text.size()] = '\n';
            return {text.data(), text.size() + 1};
        }
        // A carriage return at the very end may be the first half of a line end.
        const std::size_t end = text.find_last_of("\r\n", text.size() - (text.back() == '\r' ? 2 : 1));
        if (end == std::string_view::npos) {
            fail<line_error>("the line is longer than the limit of ", max_line_length, " bytes");
        }
        carry_ = text.substr(end + 1);
        return text.substr(0, end + 1);
    }

private:
    /// Room for the longest line, a byte-order mark and a line end.
    static constexpr std::size_t block_size = max_line_length + 5;

    /// Drops a byte-order mark, and names the kinds of file that are often mistaken for text.
    [[nodiscard]] std::string_view checked_start(std::string_view text) const {
        refuse_foreign_file(name(), text);
        if (text.starts_with("\x89MQT")) {
            throw parse_error(name(), 0, "this is a binary quadtree file; read it with read_quadtree_file");
        }
        const std::string_view start = text.substr(0, 64);
        const auto zero = [=](std::size_t k) { return start[k] == '\0'; };
        if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
            (start.size() >= 4 && (zero(0) != zero(1)) && zero(0) == zero(2) && zero(1) == zero(3))) {
            throw parse_error(name(), 1, "the text is UTF-16; save it as UTF-8 or ASCII");
        }
        if (start.find('\0') != std::string_view::npos) {
            throw parse_error(name(), 0,
                              "this is not text, but a binary file; save the matrix as Matrix Market");
        }
        return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    }

    byte_source bytes_;
    std::string carry_;
    bool at_start_ = true;
    std::string unended_line_;
};

} // namespace quadsparse::detail
