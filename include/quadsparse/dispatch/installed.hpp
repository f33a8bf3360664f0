#pragma once

// quadsparse_add_dispatch() compiles the kernels once for each instruction set. The generated files fill
// these pointers with those that were picked.

namespace quadsparse::detail {

/// `Key` tells apart functions with one signature.
template <class Function, class... Key>
inline Function* installed = nullptr;

} // namespace quadsparse::detail
