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
    cmake/dispatch.cmake cmake/dispatch_kernels.cpp.in cmake/dispatch_pick.cpp.in
    DESTINATION ${package_folder})
