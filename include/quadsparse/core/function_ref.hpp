#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>

namespace quadsparse::detail {

template <class Signature>
class function_ref;

/// Borrows a function object, so that the code which calls it is compiled once. It may be empty.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    function_ref() = default;
    template <callable<Arguments...> Function>
    function_ref(const Function& function) : function_(&function), call_(call<Function>) {}

    explicit operator bool() const { return call_ != nullptr; }
    Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

private:
    /// The one copy of the function's machine code. Serial and threaded runs both call it, so they round
    /// alike.
    template <class Function>
    QUADSPARSE_NOINLINE static Result call(const void* function, Arguments... arguments) {
        return (*static_cast<const Function*>(function))(arguments...);
    }

    const void* function_ = nullptr;
    Result (*call_)(const void*, Arguments...) = nullptr;
};

/// Something to do with the items [first, last).
using range_action = function_ref<void(std::size_t, std::size_t)>;

} // namespace quadsparse::detail
