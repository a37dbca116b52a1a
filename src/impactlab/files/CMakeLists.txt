impactlab_module(files PUBLIC fmt::fmt impactlab::platform)
