#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/io/stream/system_files.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include <string_view>
#include <system_error>
#include <utility>

namespace quadsparse::detail {

/// Writes beside the target, and renames over it only when all is written. So a write that fails or is
/// interrupted leaves the old file whole. Throws std::system_error.
class output_file {
public:
    explicit output_file(const std::filesystem::path& path) : name_(name_of_file(path)), target_(path) {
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
            file_ = open_in_place(path);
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
            file_ = create_new_file(temporary_);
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
        require(temporary_.empty() || save_to_disk(file_));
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

    [[nodiscard]] std::FILE* open_in_place(const std::filesystem::path& path) const {
#if defined(_POSIX_VERSION)
        if (is_descriptor()) {
            // A duplicate shares its position with whatever else the process writes there.
            std::fflush(nullptr);
            return fdopen(dup(std::stoi(target_.filename())), "wb");
        }
#endif
        return open_to_append(path);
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

} // namespace quadsparse::detail
