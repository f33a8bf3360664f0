#pragma once

#include <array>
#include <cstddef>
#include <tuple>

namespace quadsparse::detail {

/// A type, with the enumerator by which users name it.
template <auto Id, class Type>
struct listed : Type {
    static constexpr auto id = Id;
};

/// Each item is `listed`, and has a `name`.
template <class... Items>
struct type_list {
    static constexpr std::size_t size = sizeof...(Items);
    static constexpr std::array ids{Items::id...};
    static constexpr std::array names{Items::name...};

    template <std::size_t Position>
    using at = std::tuple_element_t<Position, std::tuple<Items...>>;

    /// `size` if it is not listed.
    static constexpr std::size_t position_of(typename decltype(ids)::value_type id) {
        std::size_t position = 0;
        while (position < size && ids[position] != id) {
            ++position;
        }
        return position;
    }
};

} // namespace quadsparse::detail
