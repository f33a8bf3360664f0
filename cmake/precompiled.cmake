cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/generated_sources.cmake)

# quadsparse_add_precompiled(TARGET [VALUE_TYPES type...] [INDEX_TYPES type...] [HEADERS] [NO_OPTIMIZE])
#
# Compiles the heavy templates into TARGET, so that its other files need not. They are optimised in every build type, unless
# NO_OPTIMIZE is given. HEADERS also precompiles the library's headers.
function(quadsparse_add_precompiled target)
    quadsparse_start_generating(precompiled ${target} "VALUE_TYPES;INDEX_TYPES" "HEADERS;NO_OPTIMIZE" ${ARGN})
    set(sources)
    foreach(value IN LISTS given_VALUE_TYPES)
        string(MAKE_C_IDENTIFIER "${value}" name)
        # The slowest first, so that a parallel build ends early.
        foreach(unit spectral iterations factors products algebra files conversions)
            list(TRANSFORM given_INDEX_TYPES REPLACE "(.+)" "template void quadsparse::detail::keep_${unit}<${value}, \\1>()" OUTPUT_VARIABLE instances)
            list(JOIN instances ";\n" instances)
            configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.cpp.in ${folder}/${unit}_${name}.cpp @ONLY)
            list(APPEND sources ${folder}/${unit}_${name}.cpp)
        endforeach()
    endforeach()
    list(JOIN given_VALUE_TYPES ", " values)
    quadsparse_add_generated(${target} "${sources}"
        "QUADSPARSE_PRECOMPILED_VALUES=${values}" "QUADSPARSE_PRECOMPILED_INDICES=${indices}")

    if(NOT given_NO_OPTIMIZE)
        quadsparse_optimising_flags(optimising)
        # Line numbers are enough for a backtrace. Full debugging data would slow every link.
        set(short_debugging $<$<AND:$<CONFIG:Debug>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>,$<NOT:$<BOOL:${MSVC}>>>:-g1>)
        set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS
            "$<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:${optimising}>" ${short_debugging})
    endif()

    if(given_HEADERS)
        set(headers quadsparse/solvers/solvers.hpp quadsparse/spectral/spectral.hpp iostream)
        list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
        get_target_property(kind ${target} TYPE)
        get_target_property(own_sources ${target} SOURCES)
        list(REMOVE_ITEM own_sources ${sources})
        if(own_sources OR NOT kind MATCHES "STATIC|OBJECT")
            target_precompile_headers(${target} PRIVATE ${headers})
        endif()
        if(kind MATCHES "STATIC|OBJECT")
            # Each target that links it precompiles them with its own flags.
            target_precompile_headers(${target} INTERFACE ${headers})
            set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES quadsparse::quadsparse)
        endif()
    endif()
endfunction()
