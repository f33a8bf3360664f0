#pragma once

// A walker hands the tiles of a run to a visitor. There is one for each shape and each coding that suits it.

#include <quadsparse/qcsr/codings/list.hpp>
#include <quadsparse/qcsr/encodings/list.hpp>
#include <quadsparse/qcsr/storage.hpp>

#include <array>

namespace quadsparse::detail {

/// Whether a coding suits any shape for this value type.
template <class Coding, number Value>
inline constexpr bool is_used = [] {
    bool used = false;
    for (const run_shape& shape : run_shapes) {
        used = used || Coding::template suits<Value>(shape);
    }
    return used;
}();

template <number Value, class Visit>
using walker = void (*)(const local_index* words, const Value* values, std::size_t entries, const Visit&);

/// It has its own copy of the visitor, which no store can then change.
template <class Encoding, std::size_t Height, class Coding, number Value, class Visit>
QUADSPARSE_FLATTEN void walk_tiles(const local_index* words, const Value* values, std::size_t entries,
                                   const Visit& visit) {
    Encoding::template walk<Height>(words, entries, Coding::source(values, entries), Visit(visit));
}

template <number Value, class Visit, class Coding, std::size_t Shape>
inline constexpr walker<Value, Visit> walker_for = nullptr;

template <number Value, class Visit, class Coding, std::size_t Shape>
    requires(Coding::template suits<Value>(run_shapes[Shape]))
inline constexpr walker<Value, Visit> walker_for<Value, Visit, Coding, Shape> =
    walk_tiles<encodings::at<run_shapes[Shape].encoding>, run_shapes[Shape].height, Coding, Value, Visit>;

template <number Value, class Visit, class Coding, class Shapes = std::make_index_sequence<run_shapes.size()>>
struct walkers;

template <number Value, class Visit, class Coding, std::size_t... Shapes>
struct walkers<Value, Visit, Coding, std::index_sequence<Shapes...>> {
    static constexpr std::array by_shape{walker_for<Value, Visit, Coding, Shapes>...};
};

/// Calls visit(tile) for each tile of a run.
template <number Value, class Visit, class... Codings>
QUADSPARSE_INLINE void walk_run(const qcsr_storage<Value>& Q, const run& r, const Visit& visit,
                                type_list<Codings...> /*all*/) {
    static constexpr std::array by_coding{walkers<Value, Visit, Codings>::by_shape...};
    by_coding[r.coding][r.shape](&Q.words[r.first_word], &Q.values[r.first_value], r.entries, visit);
}

/// The one coding of mirrored runs.
struct mirrored_coding : plain_coding {
    template <number Value>
    static constexpr bool suits(run_shape shape) {
        return !shape.plain;
    }
};

/// The same for a mirrored run, which compiles fewer walkers.
template <number Value, class Visit>
QUADSPARSE_INLINE void walk_mirrored_run(const qcsr_storage<Value>& Q, const run& r, const Visit& visit) {
    walkers<Value, Visit, mirrored_coding>::by_shape[r.shape](&Q.words[r.first_word],
                                                              &Q.values[r.first_value], r.entries, visit);
}

/// Stands for a coding in which each entry's value is its number in the run.
struct entry_numbers {
    std::size_t first;

    QUADSPARSE_INLINE std::size_t at(std::size_t k) const { return first + k; }
    QUADSPARSE_INLINE entry_numbers after(std::size_t k) const { return {first + k}; }

    template <number Value>
    static constexpr bool suits(run_shape /*shape*/) {
        return true;
    }
    QUADSPARSE_INLINE static entry_numbers source(const std::size_t* /*first*/, std::size_t /*entries*/) {
        return {0};
    }
};

/// The same without the values, which takes one walker for each shape.
template <number Value, class Visit>
QUADSPARSE_INLINE void walk_places(const qcsr_storage<Value>& Q, const run& r, const Visit& visit) {
    walkers<std::size_t, Visit, entry_numbers>::by_shape[r.shape](&Q.words[r.first_word], nullptr, r.entries,
                                                                  visit);
}

} // namespace quadsparse::detail
