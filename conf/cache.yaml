defaults: [command, _self_]

# No keys. OBSERVER_CACHE names the folder, and OBSERVER_CACHE_GB (20) limits its size.
