#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/default_arithmetic.hpp>
#include <quadsparse/io/stream/output.hpp>

#include <charconv>
#include <sstream>
#include <string_view>

#if defined(QUADSPARSE_WITH_ZLIB)
#include <zlib.h>
#endif

namespace quadsparse::detail {

/// Collects text and numbers, and passes them to an output in blocks, as they are or as gzip.
class text_sink {
public:
    /// A path that ends in .gz asks for gzip too.
    text_sink(const destination& where, bool gzip)
        : output_(where), gzip_(gzip || where.path.extension() == ".gz") {
#if defined(QUADSPARSE_WITH_ZLIB)
        constexpr int default_memory_level = 8;
        if (gzip_ && deflateInit2(&deflater_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16,
                                  default_memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
            throw std::bad_alloc();
        }
#else
        if (gzip_) {
            fail<std::invalid_argument>(
                "cannot write gzip: this build has no zlib; define QUADSPARSE_WITH_ZLIB and link zlib");
        }
#endif
    }

    text_sink(const text_sink&) = delete;
    text_sink& operator=(const text_sink&) = delete;
#if defined(QUADSPARSE_WITH_ZLIB)
    ~text_sink() { deflateEnd(&deflater_); }
#endif

    void write(std::string_view text) { text_.append(text); }

    /// The shortest digits that read back to the same bits, and then `after`. A complex number is two.
    template <number Number>
    void write(Number value, char after) {
        if constexpr (complex_number<Number>) {
            write(value.real(), ' ');
            write(value.imag(), after);
#if !defined(__cpp_lib_to_chars)
        } else if constexpr (std::same_as<Number, long double>) {
            // libc++'s std::to_chars rounds it to double.
            std::ostringstream digits;
            digits.imbue(std::locale::classic());
            digits.precision(std::numeric_limits<Number>::max_digits10);
            digits << value << after;
            write(digits.str());
#endif
        } else {
            constexpr std::size_t longest = 63;
            char* const first = text_.extend(longest + 1);
            char* const last = std::to_chars(first, first + longest, value).ptr;
            *last = after;
            text_.resize(static_cast<std::size_t>(last + 1 - text_.data()));
            if (text_.size() >= block_size) {
                pass_on(false);
            }
        }
    }

    void commit() {
        pass_on(true);
        output_.commit();
    }

private:
    static constexpr std::size_t block_size = std::size_t{1} << 16;

    void pass_on([[maybe_unused]] bool last) {
        if (!gzip_) {
            output_.write({text_.data(), text_.size()});
        }
#if defined(QUADSPARSE_WITH_ZLIB)
        deflater_.next_in = reinterpret_cast<Bytef*>(text_.data());
        deflater_.avail_in = static_cast<uInt>(text_.size());
        for (bool more = gzip_; more; more = deflater_.avail_out == 0) {
            buffer<char> packed(block_size);
            deflater_.next_out = reinterpret_cast<Bytef*>(packed.data());
            deflater_.avail_out = block_size;
            deflate(&deflater_, last ? Z_FINISH : Z_NO_FLUSH);
            output_.write({packed.data(), block_size - deflater_.avail_out});
        }
#endif
        text_.clear();
    }

    /// std::to_chars would otherwise print a subnormal number as 0 where the processor flushes them.
    default_arithmetic exact_;
    output output_;
    bool gzip_;
    buffer<char> text_;
#if defined(QUADSPARSE_WITH_ZLIB)
    z_stream deflater_{};
#endif
};

} // namespace quadsparse::detail
