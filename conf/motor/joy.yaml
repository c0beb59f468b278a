defaults: [independent, _self_]
