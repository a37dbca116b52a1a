impactlab_module(capture PUBLIC impactlab::bullet)
