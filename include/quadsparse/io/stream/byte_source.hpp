#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/io/stream/system_files.hpp>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <istream>
#include <span>
#include <string>
#include <system_error>

#if defined(QUADSPARSE_WITH_ZLIB)
#include <zlib.h>
#endif

namespace quadsparse::detail {

inline std::ifstream open_for_reading(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        throw parse_error(name_of_file(path), 0, "this is a folder, not a file");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw parse_error(name_of_file(path), 0,
                          "cannot open the file: " + std::generic_category().message(errno));
    }
    return file;
}

template <class Source>
concept input_source = std::derived_from<std::remove_reference_t<Source>, std::istream> ||
                       std::convertible_to<Source, std::filesystem::path>;

/// Calls read(stream, name) on a stream, or on the file at a path.
template <input_source Source, callable<std::istream&, std::string> Read>
auto with_input(Source&& source, const Read& read) {
    if constexpr (std::convertible_to<Source, std::filesystem::path>) {
        const std::filesystem::path path(std::forward<Source>(source));
        std::ifstream file = open_for_reading(path);
        return read(file, name_of_file(path));
    } else {
        return read(source, "<stream>");
    }
}

/// Returns what Job::run(threads, stream, name, options...) reads.
template <class Job, input_source Source, class... Options>
auto read_input(int threads, Source&& source, const Options&... options) {
    return with_input(std::forward<Source>(source), [&](std::istream& stream, std::string name) {
        return function_of<Job>()(threads, stream, std::move(name), options...);
    });
}

/// Fills `bytes` unless the stream ends first, and returns how many were read. It goes to the stream's
/// buffer, so the end is no failure even where the stream is set to throw.
inline std::size_t read_bytes(std::istream& stream, const std::string& name, std::span<char> bytes) {
    if (!stream) {
        throw parse_error(name, 0, "the stream is not open, or has already failed");
    }
    return static_cast<std::size_t>(
        stream.rdbuf()->sgetn(bytes.data(), static_cast<std::streamsize>(bytes.size())));
}

/// The bytes of a stream, decompressed if it is gzip.
class byte_source {
public:
    byte_source(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {
        refill();
        compressed_ = unread_.size() >= 2 && unread_[0] == '\x1f' && unread_[1] == '\x8b';
#if defined(QUADSPARSE_WITH_ZLIB)
        if (compressed_ && inflateInit2(&inflater_, MAX_WBITS + 16) != Z_OK) {
            throw std::bad_alloc();
        }
#else
        if (compressed_) {
            throw parse_error(name_, 0,
                              "the file is gzip, but this build has no zlib; decompress it, or define "
                              "QUADSPARSE_WITH_ZLIB and link zlib");
        }
#endif
    }

    byte_source(const byte_source&) = delete;
    byte_source& operator=(const byte_source&) = delete;
#if defined(QUADSPARSE_WITH_ZLIB)
    ~byte_source() { inflateEnd(&inflater_); }
#endif

    [[nodiscard]] const std::string& name() const { return name_; }

    /// Fills `bytes` unless the data ends first, and returns how many were read.
    std::size_t read(std::span<char> bytes) {
#if defined(QUADSPARSE_WITH_ZLIB)
        if (compressed_) {
            return inflate_into(bytes);
        }
#endif
        const std::size_t waiting = std::min<>(bytes.size(), unread_.size());
        std::copy_n(unread_.begin(), waiting, bytes.begin());
        unread_ = unread_.subspan(waiting);
        return waiting + read_bytes(stream_, name_, bytes.subspan(waiting));
    }

private:
    void refill() { unread_ = std::span(input_).first(read_bytes(stream_, name_, input_)); }

#if defined(QUADSPARSE_WITH_ZLIB)
    /// A gzip file may hold several members. As in zlib's gzread, whatever else follows one is ignored.
    std::size_t inflate_into(std::span<char> bytes) {
        inflater_.next_out = reinterpret_cast<Bytef*>(bytes.data());
        inflater_.avail_out = static_cast<uInt>(bytes.size());
        while (inflater_.avail_out > 0 && !ended_) {
            if (unread_.empty()) {
                refill();
            }
            inflater_.next_in = reinterpret_cast<Bytef*>(unread_.data());
            inflater_.avail_in = static_cast<uInt>(unread_.size());
            const int status = inflate(&inflater_, Z_NO_FLUSH);
            unread_ = unread_.last(inflater_.avail_in);
            const bool cut_short = status == Z_BUF_ERROR;
            if (status == Z_STREAM_END) {
                inflateReset(&inflater_);
            } else if (status != Z_OK) {
                // It stopped at the two bytes that start a member, so none starts here.
                ended_ = inflater_.total_in <= (cut_short ? 1 : 2);
                if (!ended_) {
                    throw parse_error(name_, 0,
                                      cut_short ? "the gzip data is cut short" : "the gzip data is damaged");
                }
            }
        }
        return bytes.size() - inflater_.avail_out;
    }

    z_stream inflater_{};
    bool ended_ = false;
#endif

    std::istream& stream_;
    std::string name_;
    buffer<char> input_{std::size_t{1} << 16};
    std::span<char> unread_;
    bool compressed_ = false;
};

} // namespace quadsparse::detail
