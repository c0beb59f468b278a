# Your own policy: policy=own policy._target_=my_module.MyPolicy, and +policy.KEY=VALUE for its arguments.
_target_: ???
