#pragma once

#include <quadsparse/core/default_arithmetic.hpp>
#include <quadsparse/execution/tasks.hpp>
#include <quadsparse/io/stream/line_reader.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace quadsparse::detail {

/// Reads a text file with one record a line: first a header, line by line, then the rest in blocks, on
/// threads. Empty lines and comments may stand anywhere. It counts the lines, so that every error names one.
class record_reader {
public:
    record_reader(std::istream& stream, std::string name) : source_(stream, std::move(name)) {}

    [[noreturn]] void refuse(std::int64_t line, const std::string& cause) const {
        throw parse_error(source_.name(), line, cause);
    }

    [[nodiscard]] std::int64_t lines_read() const { return lines_; }
    [[nodiscard]] std::string_view unended_line() const { return source_.unended_line(); }

    /// The line of a record that read_records() has passed on.
    [[nodiscard]] std::int64_t line_of(std::size_t record) const {
        const line_gap* gap = &gaps_.back();
        while (gap->records_before > record) {
            --gap;
        }
        return gap->lines_before + static_cast<std::int64_t>(record - gap->records_before) + 1;
    }

    /// Calls parse(line), which must move to the next line. Returns false at the end of the file instead.
    template <callable<line_reader&> Parse>
    bool read_line(const Parse& parse) {
        try {
            if (header_.done()) {
                header_ = line_reader(source_.next_block(header_text_));
            }
            if (header_.done()) {
                return false;
            }
            parse(header_);
        } catch (const line_error& error) {
            refuse(lines_ + 1, error.what());
        }
        ++lines_;
        return true;
    }

    /// parse(line, batch) adds the record of one line to a batch, on any thread. take(batch) then receives
    /// the batches in order, on the calling thread, and must leave each empty. With `SeesComments`, parse
    /// gets every line.
    template <class Batch, bool SeesComments = false, callable<line_reader&, Batch&> Parse,
              callable<Batch&> Take>
    void read_records(int threads, const Parse& parse, const Take& take) {
        // More threads than this only wait for the one that reads the file.
        constexpr int max_threads = 16;
        std::vector<block<Batch>> blocks(as_size(std::min<>(threads, max_threads)));
        for (bool more = true; more;) {
            std::size_t count = 0;
            for (; more && count < blocks.size(); ++count) {
                more = fill(blocks[count]);
            }
            for_each_task(threads, count,
                          [&](std::size_t b) { parse_block<SeesComments>(blocks[b], parse); });
            for (block<Batch>& b : std::span(blocks).first(count)) {
                for (const line_gap& gap : b.gaps) {
                    gaps_.push_back({records_ + gap.records_before, lines_ + gap.lines_before});
                }
                take(b.batch);
                records_ += b.records;
                lines_ += b.lines;
                if (b.error) {
                    refuse(lines_ + 1, *b.error);
                }
            }
        }
    }

private:
    /// Marks where records and lines start to run in step again.
    struct line_gap {
        std::size_t records_before;
        std::int64_t lines_before;
    };

    template <class Batch>
    struct alignas(cache_line) block {
        buffer<char> storage;
        std::string_view text;
        Batch batch;
        buffer<line_gap> gaps;
        std::size_t records = 0;
        std::int64_t lines = 0;
        std::optional<std::string> error;
    };

    /// Returns whether another block may follow.
    template <class Batch>
    bool fill(block<Batch>& b) {
        b.text = std::exchange(header_, line_reader()).rest();
        try {
            b.text = b.text.empty() ? source_.next_block(b.storage) : b.text;
        } catch (const line_error& error) {
            b.error = error.what();
        }
        return !b.text.empty();
    }

    /// Flattened: std::from_chars for integers is several times faster inlined, where it knows its base.
    template <bool SeesComments, class Batch, class Parse>
    QUADSPARSE_FLATTEN static void parse_block(block<Batch>& b, const Parse& parse) {
        const default_arithmetic exact;
        b.gaps.clear();
        b.gaps.push_back({0, 0});
        b.records = 0;
        b.lines = 0;
        try {
            for (line_reader line(b.text); !line.done(); ++b.lines) {
                if (SeesComments || !line.at_line_end()) {
                    parse(line, b.batch);
                    ++b.records;
                    continue;
                }
                line.next_line();
                if (b.gaps.back().records_before != b.records) {
                    b.gaps.push_back({b.records, 0});
                }
                b.gaps.back().lines_before = b.lines + 1;
            }
        } catch (const line_error& error) {
            b.error = error.what();
        }
    }

    text_source source_;
    buffer<char> header_text_;
    line_reader header_;
    std::int64_t lines_ = 0;
    std::size_t records_ = 0;
    buffer<line_gap> gaps_;
};

} // namespace quadsparse::detail
