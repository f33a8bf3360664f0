#pragma once

#include <quadsparse/core/errors.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <ostream>
#include <string_view>
#include <system_error>
#include <utility>

#if __has_include(<unistd.h>)
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace quadsparse::detail {

/// Writes beside the target, and renames over it only when all is written. So a write that fails or is
/// interrupted leaves the old file whole. Throws std::system_error.
class output_file {
public:
    explicit output_file(const std::filesystem::path& path) : name_(path.string()), target_(path) {
        namespace fs = std::filesystem;
        std::error_code error;
        const fs::file_status old = fs::status(path, error);
        if (!fs::status_known(old)) {
            throw std::system_error(error, "cannot write " + name_);
        }
        // A link stays a link: what it points to is replaced.
        while (!is_descriptor() && fs::is_symlink(target_, error)) {
            target_ = target_.parent_path() / fs::read_symlink(target_);
        }
        if (fs::exists(old)) {
            // This refuses what may not be written. What cannot be replaced, such as a pipe, stays open.
            file_ = open_in_place();
            require(file_ != nullptr);
            if (!fs::is_regular_file(old) || is_descriptor()) {
                return;
            }
            std::fclose(std::exchange(file_, nullptr));
        }
        for (auto number = fs::file_time_type::clock::now().time_since_epoch().count(); file_ == nullptr;
             ++number) {
            temporary_ =
                target_.parent_path() / join(".quadsparse-", static_cast<std::uint64_t>(number), ".tmp");
            file_ = std::fopen(temporary_.string().c_str(), "wbx");
            require(file_ != nullptr || errno == EEXIST);
        }
        if (fs::exists(old)) {
            copy_owner();
            fs::permissions(temporary_, old.permissions(), error);
        }
    }

    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;

    ~output_file() {
        if (file_ != nullptr) {
            std::fclose(file_);
        }
        std::error_code ignored;
        std::filesystem::remove(temporary_, ignored);
    }

    void write(std::string_view bytes) {
        require(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
    }

    void commit() {
        require(std::fflush(file_) == 0);
#if defined(_POSIX_VERSION)
        require(temporary_.empty() || fsync(fileno(file_)) == 0);
#endif
        require(std::fclose(std::exchange(file_, nullptr)) == 0);
        if (!temporary_.empty()) {
            std::filesystem::rename(temporary_, target_);
            temporary_.clear();
        }
    }

private:
    /// Whether the target is a file that the process has open, as /dev/stdout is.
    [[nodiscard]] bool is_descriptor() const {
        std::error_code ignored;
        return std::filesystem::equivalent(target_.parent_path(), "/dev/fd", ignored);
    }

    [[nodiscard]] std::FILE* open_in_place() const {
#if defined(_POSIX_VERSION)
        if (is_descriptor()) {
            // A duplicate shares its position with whatever else the process writes there.
            std::fflush(nullptr);
            return fdopen(dup(std::stoi(target_.filename())), "wb");
        }
#endif
        return std::fopen(name_.c_str(), "ab");
    }

    /// As far as the process may: the group, and for root the user too.
    void copy_owner() const {
#if defined(_POSIX_VERSION)
        if (struct stat old{};
            stat(target_.c_str(), &old) == 0 && fchown(fileno(file_), old.st_uid, old.st_gid) != 0) {
            [[maybe_unused]] const int refused = fchown(fileno(file_), geteuid(), old.st_gid);
        }
#endif
    }

    void require(bool succeeded) const {
        if (!succeeded) {
            const int cause = errno;
            throw std::system_error(cause, std::generic_category(), "cannot write " + name_);
        }
    }

    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    std::FILE* file_ = nullptr;
};

/// The same interface for a caller's stream. It writes bytes, so the stream's locale plays no part.
class output_stream {
public:
    explicit output_stream(std::ostream& stream) : stream_(stream) {}

    void write(std::string_view bytes) {
        require(stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())));
    }
    void commit() { require(stream_.flush()); }

private:
    static void require(const std::ostream& stream) {
        if (!stream) {
            throw std::system_error(std::make_error_code(std::errc::io_error), "cannot write to the stream");
        }
    }

    std::ostream& stream_;
};

template <class Target>
concept stream_target = std::derived_from<std::remove_reference_t<Target>, std::ostream>;

template <class Target>
concept output_target = stream_target<Target> || std::convertible_to<Target, std::filesystem::path>;

template <output_target Target>
using output_for = std::conditional_t<stream_target<Target>, output_stream, output_file>;

} // namespace quadsparse::detail
