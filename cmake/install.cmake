include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/quadsparse)

install(DIRECTORY include/quadsparse DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(TARGETS quadsparse EXPORT quadsparse-targets)
install(EXPORT quadsparse-targets NAMESPACE quadsparse:: DESTINATION ${package_folder})

# A downloaded library travels with the package, in a folder of its own so that it replaces no other copy.
set(bundled_folder ${CMAKE_INSTALL_DATADIR}/quadsparse/bundled)
set(bundles_xsimd FALSE)
if(quadsparse_fetched_xsimd)
    set(bundles_xsimd TRUE)
    install(DIRECTORY ${quadsparse_fetched_xsimd}/include/xsimd DESTINATION ${bundled_folder})
    install(FILES ${quadsparse_fetched_xsimd}/LICENSE DESTINATION ${bundled_folder}/xsimd OPTIONAL)
endif()
if(quadsparse_fetched_fast_float)
    install(DIRECTORY ${quadsparse_fetched_fast_float}/include/fast_float DESTINATION ${bundled_folder})
    install(FILES ${quadsparse_fetched_fast_float}/LICENSE-MIT DESTINATION ${bundled_folder}/fast_float OPTIONAL)
endif()

configure_package_config_file(cmake/quadsparse-config.cmake.in ${PROJECT_BINARY_DIR}/quadsparse-config.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS bundled_folder)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/quadsparse-config-version.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/quadsparse-config.cmake ${PROJECT_BINARY_DIR}/quadsparse-config-version.cmake
    cmake/optional_dependencies.cmake cmake/fast_float.cmake
    cmake/dispatch.cmake cmake/dispatch_kernels.cpp.in cmake/dispatch_pick.cpp.in cmake/generated_sources.cmake
    cmake/precompiled.cmake cmake/precompiled.cpp.in
    DESTINATION ${package_folder})

# For pkg-config. Paths count from the file, so the package may be moved, or installed with another --prefix.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig)
file(RELATIVE_PATH headers ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(cflags "-I\${includedir}")
set(libs "")
if(quadsparse_fetched_xsimd OR quadsparse_fetched_fast_float)
    string(APPEND cflags " -I\${pcfiledir}/../quadsparse/bundled")
endif()
if(NOT quadsparse_fetched_xsimd)
    get_target_property(xsimd_headers quadsparse_xsimd INTERFACE_INCLUDE_DIRECTORIES)
    list(REMOVE_ITEM xsimd_headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
    foreach(folder IN LISTS xsimd_headers)
        string(APPEND cflags " -I\"${folder}\"")
    endforeach()
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    string(APPEND cflags " -Wa,-muse-unaligned-vector-move -Wa,-mbig-obj")
endif()
if(OpenMP::OpenMP_CXX IN_LIST optional_targets)
    string(APPEND cflags " ${OpenMP_CXX_FLAGS}")
    string(APPEND libs " ${OpenMP_CXX_FLAGS}")
endif()
if(ZLIB::ZLIB IN_LIST optional_targets)
    string(APPEND cflags " -DQUADSPARSE_WITH_ZLIB")
    string(APPEND libs " -lz")
endif()
configure_file(cmake/quadsparse.pc.in ${PROJECT_BINARY_DIR}/quadsparse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/quadsparse.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
