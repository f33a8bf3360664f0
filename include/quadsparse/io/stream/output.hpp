#pragma once

#include <quadsparse/io/stream/output_file.hpp>

#include <optional>
#include <ostream>

namespace quadsparse::detail {

template <class Target>
concept stream_target = std::derived_from<std::remove_reference_t<Target>, std::ostream>;

template <class Target>
concept output_target = stream_target<Target> || std::convertible_to<Target, std::filesystem::path>;

/// A caller's stream, or else a path. Nothing is opened yet.
struct destination {
    std::ostream* stream = nullptr;
    std::filesystem::path path = {};
};

template <output_target Target>
destination destination_of(Target& target) {
    if constexpr (stream_target<Target>) {
        return {&target};
    } else {
        return {nullptr, std::filesystem::path(target)};
    }
}

/// It writes bytes, so a stream's locale plays no part. Throws std::system_error.
class output {
public:
    explicit output(const destination& where) : stream_(where.stream) {
        if (stream_ == nullptr) {
            file_.emplace(where.path);
        }
    }

    void write(std::string_view bytes) {
        if (file_) {
            file_->write(bytes);
        } else {
            require(stream_->write(bytes.data(), static_cast<std::streamsize>(bytes.size())));
        }
    }

    void commit() {
        if (file_) {
            file_->commit();
        } else {
            require(stream_->flush());
        }
    }

private:
    static void require(const std::ostream& stream) {
        if (!stream) {
            throw std::system_error(std::make_error_code(std::errc::io_error), "cannot write to the stream");
        }
    }

    std::ostream* stream_;
    std::optional<output_file> file_;
};

} // namespace quadsparse::detail
