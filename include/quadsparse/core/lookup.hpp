#pragma once

// Argument-dependent lookup must not find an overload that could capture the calls to a user's own function:
// one that accepts any arguments to name a mistake, or a short form such as solve(A, b), which many users
// have written themselves. Those are in `by_name`. The other overloads of such a name are then in
// `operations`, since a declaration in quadsparse itself would hide both namespaces from a qualified call.

namespace quadsparse {

/// Call these as quadsparse::multiply, and so on.
namespace operations {

/// The base of every matrix, by which an unqualified call or an operator finds this namespace.
struct found_by_argument {};

} // namespace operations

/// Call these as quadsparse::solve, and so on. An unqualified call does not find them.
namespace by_name {}

using namespace operations;
using namespace by_name;

} // namespace quadsparse
