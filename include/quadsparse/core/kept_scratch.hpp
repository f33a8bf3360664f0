#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/function_ref.hpp>

#include <mutex>

namespace quadsparse::detail {

/// Working vectors that are kept from call to call. A caller that finds them in use gets new ones.
template <number Value>
class kept_scratch {
public:
    kept_scratch() = default;
    kept_scratch(const kept_scratch& /*other*/) noexcept {}
    // NOLINTNEXTLINE(cert-oop54-cpp, bugprone-unhandled-self-assignment): nothing is copied
    kept_scratch& operator=(const kept_scratch& /*other*/) noexcept { return *this; }
    ~kept_scratch() = default;

    void lend(std::size_t size, function_ref<void(Value*)> use) const {
        buffer<Value> own;
        exchange(own);
        own.clear();
        own.resize(size);
        use(own.data());
        exchange(own);
    }

private:
    void exchange(buffer<Value>& other) const {
        const std::scoped_lock lock(mutex_);
        std::swap(kept_, other);
    }

    mutable std::mutex mutex_;
    mutable buffer<Value> kept_;
};

} // namespace quadsparse::detail
