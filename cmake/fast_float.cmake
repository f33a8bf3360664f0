include(CheckCXXSourceCompiles)

# Sets `needed` to whether the standard library lacks std::from_chars for floating types, as libc++ 19 does, and
# `headers` to where an installed fast_float is.
function(quadsparse_find_fast_float needed headers)
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_REQUIRED_QUIET ON)
    # What the caller has set for checks of its own may not even link here.
    foreach(setting DEFINITIONS FLAGS INCLUDES LIBRARIES LINK_DIRECTORIES LINK_OPTIONS)
        set(CMAKE_REQUIRED_${setting} "")
    endforeach()
    check_cxx_source_compiles("#include <charconv>
        int main(int, char** words) { double value; std::from_chars(*words, *words + 1, value); }"
        quadsparse_has_from_chars)
    set(${needed} FALSE PARENT_SCOPE)
    set(${headers} "" PARENT_SCOPE)
    if(quadsparse_has_from_chars)
        return()
    endif()
    set(${needed} TRUE PARENT_SCOPE)
    if(NOT TARGET FastFloat::fast_float)
        find_package(FastFloat QUIET CONFIG)
    endif()
    if(TARGET FastFloat::fast_float)
        get_target_property(found FastFloat::fast_float INTERFACE_INCLUDE_DIRECTORIES)
        set(${headers} ${found} PARENT_SCOPE)
    endif()
endfunction()
