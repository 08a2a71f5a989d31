# An editable install runs the checkout itself. python/aircomp gets what an installed package has,
# and a link gives it the name gnuradio.aircomp. Building again is then all that C++ edits need.
set(package ${PROJECT_SOURCE_DIR}/python/aircomp)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(CREATE_LINK ../../grc ${package}/grc SYMBOLIC)
file(CREATE_LINK ../../examples ${package}/examples SYMBOLIC)

set(site ${PROJECT_BINARY_DIR}/site)
file(MAKE_DIRECTORY ${site}/gnuradio)
file(CREATE_LINK ${package} ${site}/gnuradio/aircomp SYMBOLIC)
file(WRITE ${PROJECT_BINARY_DIR}/gr_aircomp.pth "${site}\n")
install(FILES ${PROJECT_BINARY_DIR}/gr_aircomp.pth DESTINATION .)
