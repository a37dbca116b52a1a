impactlab_tests(layers)
