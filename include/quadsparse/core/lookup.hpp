#pragma once

// Some functions have an overload that only names the mistake in a call. It accepts any arguments, so
// argument-dependent lookup must not find it: it would capture the calls to a user's function of that name.
// Such overloads are in `mistakes`. The real ones are then in `operations`, since a declaration in quadsparse
// itself would hide both namespaces from a qualified call.

namespace quadsparse {

/// Call these as quadsparse::multiply, and so on.
namespace operations {

/// The base of every matrix, by which an unqualified call finds this namespace.
struct found_by_argument {};

} // namespace operations

/// Overloads that only name the mistake in a call.
namespace mistakes {}

using namespace operations;
using namespace mistakes;

} // namespace quadsparse
