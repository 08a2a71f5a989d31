# A wheel keeps everything inside the Python package.
include(cmake/InstallPackage.cmake)
install_package(gnuradio/aircomp)
install(TARGETS gnuradio-aircomp LIBRARY DESTINATION gnuradio/aircomp)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)
