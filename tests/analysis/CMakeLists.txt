impactlab_tests(analysis impactlab::analysis)
