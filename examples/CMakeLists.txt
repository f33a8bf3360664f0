# The examples share one copy of the heavy templates.
add_library(example_precompiled STATIC EXCLUDE_FROM_ALL)
target_link_libraries(example_precompiled PUBLIC quadsparse_native quadsparse_warnings)
quadsparse_add_precompiled(example_precompiled VALUE_TYPES double)

# Builds NAME.cpp or NAME/main.cpp, if every library that it needs was found.
function(add_example name)
    foreach(library IN LISTS ARGN)
        if(NOT TARGET ${library})
            return()
        endif()
    endforeach()
    file(GLOB source ${name}.cpp ${name}/main.cpp)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE quadsparse::quadsparse example_precompiled ${ARGN})
endfunction()

foreach(example conjugate_gradients first_product graph graph_convolution heat_flow inspect interior_point pagerank plate_modes pose_graph solve
        spectral_clustering topic_model)
    add_example(${example})
endforeach()
add_example(cp_decomposition quadsparse_eigen)
add_example(eigen_solver quadsparse_eigen)
add_example(petsc_solver quadsparse_petsc)
add_example(spectra_eigenvalues quadsparse_spectra)
