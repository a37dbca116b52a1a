impactlab_tests(platform impactlab::platform)
