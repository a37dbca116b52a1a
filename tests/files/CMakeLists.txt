impactlab_tests(files impactlab::files)
