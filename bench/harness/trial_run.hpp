#pragma once

#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <concepts>
#include <csignal>
#include <optional>
#include <system_error>

namespace bench {

/// Runs `trial` in a copy of this process, which must have one thread. It returns nothing if that crashes or
/// takes longer than `seconds`. So a peer that cannot be stopped costs no more time than it is worth.
template <std::invocable Trial, class Result = std::invoke_result_t<Trial>>
    requires std::is_trivially_copyable_v<Result>
std::optional<Result> trial_run(double seconds, const Trial& trial) {
    int ends[2] = {};
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start a trial run");
    }
    Result result{};
    if (child == 0) {
        for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGFPE}) {
            static_cast<void>(std::signal(signal, SIG_DFL));
        }
        const itimerval timer{
            {}, {static_cast<time_t>(seconds), static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6)}};
        setitimer(ITIMER_REAL, &timer, nullptr);
        [&]() noexcept { result = trial(); }();
        _exit(write(ends[1], &result, sizeof result) < 0 ? 1 : 0);
    }
    close(ends[1]);
    const bool has_ended = read(ends[0], &result, sizeof result) == sizeof result;
    close(ends[0]);
    waitpid(child, nullptr, 0);
    return has_ended ? std::optional(result) : std::nullopt;
}

} // namespace bench
