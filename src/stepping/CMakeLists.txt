impactlab_module(stepping)
