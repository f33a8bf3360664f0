#pragma once

// This header includes nothing of quadsparse: files built for other instruction sets rename its namespace.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

enum class role : std::uint8_t {
    /// Ours, and the one that the per-matrix table shows.
    headline,
    ours,
    /// A peer that works on the caller's arrays as they are.
    peer,
    peer_with_setup,
    /// Shown, but not counted as the fastest peer.
    aside
};

/// The name of the contender whose time is the unit of every cost.
inline constexpr const char* plain_csr = "plain CSR";
/// The name of the loop that only reads, whose speed is the limit for a large matrix.
inline constexpr const char* plain_read = "plain read";
inline constexpr const char* simd_csr = "SIMD CSR";
inline constexpr const char* threaded_simd_csr = "OpenMP SIMD CSR";

/// A contender that is ready to run.
struct prepared {
    std::function<void()> run;
    /// Of the matrix; 0 where the library does not tell.
    std::size_t bytes = 0;
    /// Whether most of the values are stored in a coding.
    bool coded = false;
    /// Called before each turn, for a library whose thread count is global.
    std::function<void()> enter = nullptr;
    /// Replaces the contest's check.
    std::function<bool()> check = nullptr;
};

struct measurement {
    std::string name;
    role kind;
    std::size_t bytes;
    bool coded;
    double setup_seconds;
    /// One for each round.
    std::vector<double> samples;

    [[nodiscard]] double seconds() const;
};

/// The contenders for one job on one matrix. They take turns, so a drift of the machine touches all alike.
class contest {
public:
    /// `wanted` selects contenders by name.
    explicit contest(std::function<bool(const std::string&)> wanted) : wanted_(std::move(wanted)) {}

    /// Runs its argument and tells whether the result is right.
    std::function<bool(const std::function<void()>&)> check;
    /// If set, a turn is this and then one timed call.
    std::function<void()> before_call;
    /// Appended to the names of the contenders added from now on.
    std::string suffix;

    /// Times `prepare`, then checks the result, and throws if it is wrong.
    void add(const std::string& name, role kind, const std::function<prepared()>& prepare);

    /// Gives every contender one turn, and returns the seconds that it all took.
    double run_round();

    [[nodiscard]] const std::vector<measurement>& measurements() const { return measurements_; }

private:
    std::function<bool(const std::string&)> wanted_;
    std::vector<prepared> contenders_;
    std::vector<measurement> measurements_;
};

double seconds_of(const std::function<void()>& work);

} // namespace bench
