#pragma once

#include <quadsparse/core/type_list.hpp>
#include <quadsparse/qcsr/codings/constant.hpp>
#include <quadsparse/qcsr/codings/narrow.hpp>
#include <quadsparse/qcsr/codings/per_diagonal.hpp>
#include <quadsparse/qcsr/codings/plain.hpp>
#include <quadsparse/qcsr/codings/table.hpp>

namespace quadsparse {

/// How values are stored. Every coding is exact.
enum class value_coding : std::uint8_t { automatic, plain, constant, per_diagonal, narrow, table };

namespace detail {

/// A run gets the first that is allowed, suits it and is exact.
using codings = type_list<listed<value_coding::constant, constant_coding>,         //
                          listed<value_coding::per_diagonal, per_diagonal_coding>, //
                          listed<value_coding::table, table_coding>,               //
                          listed<value_coding::narrow, narrow_coding>,             //
                          listed<value_coding::plain, plain_coding>                //
                          >;

} // namespace detail
} // namespace quadsparse
