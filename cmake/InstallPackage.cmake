# Install the Python package, with the blocks and examples that `aircomp grc` opens.
function(install_package package_dir)
    install(TARGETS _native LIBRARY DESTINATION ${package_dir})
    install(DIRECTORY python/aircomp/ DESTINATION ${package_dir} FILES_MATCHING
        PATTERN *.py PATTERN *.pyi PATTERN py.typed PATTERN bindings EXCLUDE PATTERN __pycache__ EXCLUDE
        REGEX "python/aircomp/(grc|examples)$" EXCLUDE) # the links of an editable install
    install(DIRECTORY grc examples DESTINATION ${package_dir} PATTERN __pycache__ EXCLUDE)
endfunction()
