#pragma once

#include <quadsparse/core/function_ref.hpp>

#include <memory>
#include <mutex>

namespace quadsparse::detail {

/// What a const object makes of itself when it is first asked, on any thread. A copy starts without it.
template <class T>
class made_once {
public:
    made_once() = default;
    made_once(const made_once& /*other*/) noexcept {}
    made_once(made_once&& other) noexcept : made_(std::move(other.made_)) {}
    made_once& operator=(made_once other) noexcept {
        made_ = std::move(other.made_);
        return *this;
    }
    ~made_once() = default;

    const T& get(function_ref<T()> make) const {
        const std::scoped_lock lock(mutex_);
        if (made_ == nullptr) {
            made_ = std::make_unique<T>(make());
        }
        return *made_;
    }

    /// Null until it is made.
    [[nodiscard]] T* find() const {
        const std::scoped_lock lock(mutex_);
        return made_.get();
    }

private:
    mutable std::mutex mutex_;
    mutable std::unique_ptr<T> made_;
};

} // namespace quadsparse::detail
