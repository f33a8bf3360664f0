# A function keeps the policies under which it was defined, whatever its caller asks for.
cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/generated_sources.cmake)

# Sets `result` to the compiler flags of an x86-64 instruction set. SSE2 needs none.
function(quadsparse_flags_for result arch)
    set(flags_sse4_2 -msse4.2)
    set(flags_avx -mavx)
    set(flags_avx2 -mavx2 -mfma)
    set(flags_avx512f -mavx512f -mfma)
    set(${result} ${flags_${arch}} PARENT_SCOPE)
endfunction()

# quadsparse_add_dispatch(TARGET [ARCHITECTURES name...] [VALUE_TYPES type...] [INDEX_TYPES type...])
#
# Compiles the product kernels into TARGET once for each instruction set, so that it can use qs::runtime_arch.
function(quadsparse_add_dispatch target)
    quadsparse_start_generating(dispatch ${target} "ARCHITECTURES;VALUE_TYPES;INDEX_TYPES" "" ${ARGN})
    if(NOT given_ARCHITECTURES)
        set(given_ARCHITECTURES sse4_2 avx2 avx512f)
    endif()

    set(known sse4_2 avx avx2 avx512f)
    set(unknown ${given_ARCHITECTURES})
    list(REMOVE_ITEM unknown sse2 ${known})
    if(unknown)
        message(FATAL_ERROR "quadsparse_add_dispatch: unknown architecture \"${unknown}\"; "
            "choose from sse2, sse4_2, avx, avx2 and avx512f")
    endif()
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR MSVC)
        message(STATUS "quadsparse: ${target} gets only the baseline, since dispatch needs x86-64 and g++ or clang")
        set(given_ARCHITECTURES)
    endif()

    set(sources ${folder}/pick.cpp)
    set(declarations "")
    set(choices "")
    foreach(arch IN LISTS known)
        if(NOT arch IN_LIST given_ARCHITECTURES)
            continue()
        endif()
        quadsparse_flags_for(flags ${arch})
        string(REPLACE avx2 fma3<xsimd::avx2> tag xsimd::${arch})
        list(TRANSFORM given_VALUE_TYPES REPLACE "(.+)" "    kernel_installer< ${tag}, \\1>::install<${indices}>()" OUTPUT_VARIABLE calls)
        list(JOIN calls ";\n" calls)
        configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dispatch_kernels.cpp.in ${folder}/${arch}.cpp @ONLY)
        list(APPEND sources ${folder}/${arch}.cpp)
        # Why these files are always optimised: see product/install_kernels.hpp.
        quadsparse_optimising_flags(optimising)
        set_property(SOURCE ${folder}/${arch}.cpp TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS ${flags} ${optimising})

        list(TRANSFORM flags REPLACE "-m(.+)" "__builtin_cpu_supports(\"\\1\") != 0")
        list(JOIN flags " && " runs)
        string(APPEND declarations "void install_${arch}();\n")
        string(APPEND choices "            {\"${arch}\", (__builtin_cpu_init(), ${runs}), detail::install_${arch}},\n")
    endforeach()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dispatch_pick.cpp.in ${folder}/pick.cpp @ONLY)

    quadsparse_add_generated(${target} "${sources}" QUADSPARSE_DISPATCH)
endfunction()
