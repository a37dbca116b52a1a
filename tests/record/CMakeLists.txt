impactlab_tests(record impactlab::record)
add_dependencies(record_tests impactlab)
