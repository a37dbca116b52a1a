impactlab_module(session PUBLIC impactlab::platform impactlab::replay)
