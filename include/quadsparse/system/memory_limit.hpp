#pragma once

#include <quadsparse/core/errors.hpp>

#include <algorithm>

#if defined(_WIN32)
// As <windows.h> declares them. That header would bring its macros into the user's code.
struct _MEMORYSTATUSEX;
extern "C" __declspec(dllimport) int __stdcall GlobalMemoryStatusEx(_MEMORYSTATUSEX*);
#elif __has_include(<unistd.h>) && __has_include(<sys/resource.h>)
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace quadsparse::detail {

/// The start of a file, or nothing if it cannot be read.
inline std::string start_of_file(const std::string& path) {
    std::string text;
    if (std::FILE* const file = std::fopen(path.c_str(), "r")) {
        text.resize(16384);
        text.resize(std::fread(text.data(), 1, text.size(), file));
        static_cast<void>(std::fclose(file));
    }
    return text;
}

/// The smallest memory limit of Linux's control groups, version 1 or 2. `listed` has the process's groups,
/// as lines of id:controllers:path, and `root` is where they are mounted.
QUADSPARSE_NOINLINE inline std::uint64_t control_group_limit(const std::string& listed,
                                                             const std::string& root) {
    std::uint64_t least = UINT64_MAX;
    const auto look_up = [&](const std::string& controllers, const char* folder, const char* name) {
        const std::size_t found = listed.find(controllers);
        if (found == std::string::npos) {
            return;
        }
        const std::size_t first = found + controllers.size();
        // A group is bound by the limits of all those above it.
        for (std::string group = join("/", listed.substr(first, listed.find('\n', first) - first), "/");
             !group.empty();) {
            group.resize(group.rfind('/'));
            const std::uint64_t limit =
                std::strtoull(start_of_file(join(root, folder, group, name)).c_str(), nullptr, 10);
            if (limit > 0) {
                least = std::min<>(least, limit);
            }
        }
    };
    look_up("0::/", "", "/memory.max");
    look_up(":memory:/", "/memory", "/memory.limit_in_bytes");
    return least;
}

/// The smallest limit that applies to this process: the machine's memory, a control group's, a ulimit, or on
/// Windows what it may commit.
QUADSPARSE_NOINLINE inline std::size_t available_memory() {
    std::uint64_t least = SIZE_MAX;
#if defined(_WIN32)
    struct memory_status {
        std::uint32_t length = sizeof(memory_status);
        std::uint32_t load = 0;
        /// Each has its total, and then what is free of it.
        std::uint64_t physical[2] = {};
        std::uint64_t committable[2] = {};
        std::uint64_t addresses[2] = {};
        std::uint64_t reserved = 0;
    };
    if (memory_status memory; GlobalMemoryStatusEx(reinterpret_cast<_MEMORYSTATUSEX*>(&memory)) != 0) {
        least = std::min<>({least, memory.physical[0], memory.committable[0], memory.addresses[0]});
    }
#elif defined(_SC_PHYS_PAGES) && defined(RLIMIT_AS)
    static const std::uint64_t of_machine =
        std::min<>(static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                       static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
                   control_group_limit(start_of_file("/proc/self/cgroup"), "/sys/fs/cgroup"));
    least = std::min<>(least, of_machine);
    // The process may change these at any time.
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
            least = std::min<std::uint64_t>(least, limit.rlim_cur);
        }
    }
#endif
    return static_cast<std::size_t>(least);
}

/// For a factor that the caller has not asked for, and that has iterations as an alternative.
inline std::size_t max_bytes_or_default(std::int64_t max_bytes) {
    return max_bytes > 0 ? static_cast<std::size_t>(max_bytes) : available_memory() / 2;
}

} // namespace quadsparse::detail
