defaults: [mixture, _self_]
