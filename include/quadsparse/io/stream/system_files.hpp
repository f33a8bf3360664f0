#pragma once

// What differs between systems in opening a file and in naming it.

#include <cstdio>
#include <filesystem>
#include <string>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#elif __has_include(<unistd.h>)
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace quadsparse::detail {

/// For messages, in UTF-8. On Windows, path.string() throws for a letter outside the code page.
inline std::string name_of_file(const std::filesystem::path& path) {
    const std::u8string name = path.u8string();
    return {name.begin(), name.end()};
}

/// Like std::fopen, it returns null and sets errno where it fails.
inline std::FILE* open_to_append(const std::filesystem::path& path) {
#if defined(_WIN32)
    return _wfopen(path.c_str(), L"ab");
#else
    return std::fopen(path.c_str(), "ab");
#endif
}

/// The same for a file that must not exist yet.
inline std::FILE* create_new_file(const std::filesystem::path& path) {
#if defined(_WIN32)
    // MinGW's C library has no mode "x".
    const int descriptor =
        _wopen(path.c_str(), _O_CREAT | _O_EXCL | _O_WRONLY | _O_BINARY, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
#else
    return std::fopen(path.c_str(), "wbx");
#endif
}

/// Waits until a flushed file is on the disk. Returns false where that fails.
inline bool save_to_disk([[maybe_unused]] std::FILE* file) {
#if defined(_WIN32)
    return _commit(_fileno(file)) == 0;
#elif defined(_POSIX_VERSION)
    return fsync(fileno(file)) == 0;
#else
    return true;
#endif
}

} // namespace quadsparse::detail
