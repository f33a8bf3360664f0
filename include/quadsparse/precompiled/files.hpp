#pragma once

#include <quadsparse/io/read_edge_list.hpp>
#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/read_quadtree_file.hpp>
#include <quadsparse/io/write_matrix_market.hpp>
#include <quadsparse/io/write_quadtree_file.hpp>
#include <quadsparse/io/write_spy_svg.hpp>
#include <quadsparse/precompiled/keep.hpp>

namespace quadsparse::detail {

template <class Job>
run_of<Job> file_unit::precompiled() {
    return &Job::run;
}

template <number Value, integer Index>
void keep_files() {
    using types = listed_types<Value, Index>;
    keep<market_reading_job<Value, Index>, vector_reading_job<Value>, edge_reading_job<Value, Index>,
         array_writing_job<Value>>();
    keep<quadtree_reading_job<Value, Index, Index>, quadtree_reading_job<Value, Index, std::int64_t>>();
    if constexpr (storable<Value>) {
        keep<quadtree_writing_job<typename types::wide_owner>>();
    }
    types::template keep_for_formats<market_writing_job>();
    types::template keep_for_formats<spy_job>();
}

} // namespace quadsparse::detail
